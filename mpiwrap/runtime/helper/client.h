/* A rank's requests to its node's helper. One thread at a time. */
#ifndef MT_RUNTIME_HELPER_CLIENT_H
#define MT_RUNTIME_HELPER_CLIENT_H

#include <pthread.h>

#include "base/error.h"

/* A mutex for a thread that lasts as long as the process. The kernel tells the helper when its
 * owner dies, before it takes the process apart. NULL if there can be none. */
pthread_mutex_t *mt_helper_life_mutex(void);

/* Once that is held: finds or starts the helper of this run and node, which watches over the rank
 * until the mutex is released. If this fails, so does all below, for the same reason. `log_job` is
 * NULL, or the MT_LOG_ARGUMENTS texts of a job that the helper is to log. */
mt_status mt_helper_attach(const char *job_id, const char *directory, const char *const *log_job,
                           int rank, int spool_file);

/* A new descriptor of the spool, or -1. */
int mt_helper_spool(void);

/* Tells of a logged rank's end. Returns a connection that the helper closes when the rank may go,
 * or -1 if it may go now. */
int mt_helper_take_leave(bool has_failed);

/* Zeroed memory that the helper copies to that place in the spool when the rank ends. */
mt_status mt_helper_mirror(uint64_t offset, uint64_t bytes, void **memory);

/* Writes to the spool under the helper's limits instead of the rank's. */
mt_status mt_helper_write(uint64_t offset, const void *bytes, uint64_t count);

mt_status mt_helper_node_shm(uint64_t bytes, void **memory, bool *is_first);

#endif
