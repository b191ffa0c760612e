/* Counters that are a file each, and the root that MPITALLY_SYSROOT puts in place of "/". */
#ifndef MT_COMPONENTS_SYSFS_H
#define MT_COMPONENTS_SYSFS_H

#include <glob.h>
#include <stdio.h>

#include "components/catalog.h"

/* Goes before an absolute path: "" unless MPITALLY_SYSROOT is set. */
const char *mt_sysfs_root(void);

/* An absolute path below the root, which the caller frees; NULL if memory is short. Paths are never
 * on the stack here: the application may call MPI from a thread that has only a few pages of it. */
char *mt_sysfs_path(const char *format, ...) MT_PRINTF(1);

/* For reading. NULL, with errno set, on failure. */
FILE *mt_sysfs_fopen(const char *path);

bool mt_sysfs_exists(const char *path);

/* The first line of a file, without its newline. False if the file does not open. */
bool mt_sysfs_line(const char *path, char *text, size_t size);

/* The paths that match an absolute pattern below the root, sorted. The caller calls globfree. */
mt_status mt_sysfs_glob(glob_t *paths, const char *format, ...) MT_PRINTF(2);

/* The number that a file begins with, in decimal or with 0x, up to a space, '@' or ':'. */
mt_status mt_sysfs_number(uint64_t *value, const char *format, ...) MT_PRINTF(2);
/* The same without allocating. */
mt_status mt_sysfs_number_at(uint64_t *value, const char *path);

/* What is known of a counter beyond the name of its file. A table ends with a NULL pattern. */
typedef struct {
    const char *pattern, *description;
    unsigned flags, bits;
    const char *unit;
    uint64_t scale;
} mt_sysfs_meaning;

/* The counter in the file at `path`, with the first meaning that fits it and as yet no name. */
mt_counter mt_sysfs_counter(mt_catalog *catalog, const mt_sysfs_meaning *meanings,
                            const char *path);

/* The slots of a component whose counters come from mt_sysfs_counter. `close` is free. */
mt_status mt_sysfs_open(const mt_counter *const *counters, size_t count,
                        const mt_group_options *options, void **group);
mt_status mt_sysfs_read(void *group, uint64_t *values);

#endif
