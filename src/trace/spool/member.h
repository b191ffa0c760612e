/* A node's spool holds the spools of all its ranks: a table, then extents. A rank's first extent
 * has 1 MiB, and each further one twice the one before. Ranks add entries under a lock, and
 * otherwise write their own extents as they would their own file. */
#ifndef MT_TRACE_SPOOL_MEMBER_H
#define MT_TRACE_SPOOL_MEMBER_H

#include <stddef.h>
#include <sys/types.h>

#include "base/array.h"
#include "base/error.h"

#define MT_NODE_SPOOL_MAGIC "mpitally node\n"

enum { MT_MAX_EXTENTS = 40 };

/* Bytes of a node's spool that are locked. The ranks' come after them. */
enum { MT_LOCK_OF_TABLE, MT_LOCK_OF_PACKER, MT_NODE_LOCKS };

/* Where a rank's spool lies. Zero is a spool that has its file to itself. */
typedef struct {
    int32_t rank, extents;
    uint64_t starts[MT_MAX_EXTENTS];
} mt_member;

/* False if the file is a node's spool that lacks the rank. Any other file is its own one member. */
bool mt_member_find(int file, int32_t rank, mt_member *member);

typedef MT_ARRAY(int32_t) mt_member_ranks;
/* In the order in which they came. A failure's text is to follow the file's name. */
mt_status mt_member_list(int file, mt_member_ranks *ranks);

/* Gives the rank its first extent. MT_ERR_CONFLICT if it has one, and MT_ERR_UNAVAILABLE if the
 * file system has no locks. */
mt_status mt_member_join(int file, int32_t rank, mt_member *member);
/* Adds extents until they hold that many bytes. */
mt_status mt_member_reserve(int file, mt_member *member, uint64_t bytes);

/* The place in the file of a spool's offset. Cuts `bytes` to what lies there in one piece, which is
 * 0 past the last extent. */
uint64_t mt_member_place(const mt_member *member, uint64_t offset, uint64_t *bytes);

/* Of MT_LOCK_OF_RANK or MT_LOCK_OF_HELPER. */
off_t mt_member_lock_byte(const mt_member *member, int lock);

/* How far the spool may reach, with the extents that it has gained since it was found. */
uint64_t mt_member_size(int file, mt_member *member, uint64_t file_bytes);

bool mt_member_read(int file, const mt_member *member, void *buffer, uint64_t bytes,
                    uint64_t offset);

#endif
