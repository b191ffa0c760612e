/* Who may read a file. What is made from a user's files gets the same owner and readers, whoever
 * makes it and whatever their umask. */
#ifndef MT_TRACE_ACCESS_H
#define MT_TRACE_ACCESS_H

#include <stdbool.h>
#include <sys/types.h>

/* Zero is that of no file yet. */
typedef struct {
    bool is_known;
    uid_t owner;
    gid_t group;
    mode_t mode;
    size_t acl_size;
    char acl[1024]; /* as Linux stores it, 8 bytes an entry */
} mt_access;

/* Adds a source. The first gives owner and group, and later ones can only take rights away. A file
 * that is gone changes nothing. */
void mt_access_add(mt_access *access, const char *source_path);

/* Gives a new file as much of it as this user may, and never more readers. False if the owner of
 * the sources could then not read it. */
bool mt_access_apply(const mt_access *access, int descriptor);

#endif
