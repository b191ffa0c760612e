/* The spool as a file: its descriptor, which the application may close, its lock, and the limits of
 * the process and of the file system. One thread at a time. */
#ifndef MT_RUNTIME_SPOOL_DISK_H
#define MT_RUNTIME_SPOOL_DISK_H

#include <sys/uio.h>

#include "base/error.h"

typedef enum {
    MT_DISK_OF_RANK,
    MT_DISK_OF_NODE,   /* a member of the node's file */
    MT_DISK_IN_MEMORY, /* without a name: the node's helper keeps it */
} mt_disk_kind;

/* What the next mt_disk_create makes. */
void mt_disk_choose(mt_disk_kind kind, int rank);

/* `path` must last. MT_ERR_CONFLICT if the spool exists. MT_ERR_UNAVAILABLE if a node's file
 * cannot be shared here. */
mt_status mt_disk_create(const char *path, bool *is_locked);
void mt_disk_close(void);
void mt_disk_remove(void);

/* Opens the file again if need be. -1 if that fails, or if the file has been removed. */
int mt_disk_descriptor(void);
bool mt_disk_is_removed(void);

/* Past the rank's own `ulimit -f`, the node's helper writes. */
mt_status mt_disk_write(uint64_t offset, const struct iovec *parts, int count);
mt_status mt_disk_write_zeros(uint64_t offset, uint64_t bytes);
void mt_disk_truncate(uint64_t length);

/* Fails if a file of that length would leave too little under `ulimit -f` for totals to grow. */
mt_status mt_disk_check_limit(uint64_t length);

/* NULL unless the file system is one on which a store into written pages cannot fault. */
void *mt_disk_map(uint64_t offset, uint64_t bytes);

#endif
