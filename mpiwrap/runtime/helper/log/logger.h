/* The helper's thread that keeps a centre's log. It alone touches the log directory, so nothing
 * else hangs with that. Without mt_logger_start, the other functions do nothing. */
#ifndef MT_RUNTIME_HELPER_LOG_LOGGER_H
#define MT_RUNTIME_HELPER_LOG_LOGGER_H

#include <stdbool.h>

/* Takes MT_LOG_ARGUMENTS texts, which must last. */
void mt_logger_start(char *const *arguments);

/* Keeps a descriptor of its own. */
void mt_logger_add_rank(int rank, int spool_file);

/* The rank's spool is now as it will stay. A `failure` is written at once, since a batch system is
 * about to kill this process. */
void mt_logger_end_rank(int rank, bool failure);

/* Whether a rank that is exiting should stay until the log is written: a batch system kills the
 * helper when the last rank has gone. It is true for one finalized rank of the node. */
bool mt_logger_needs_time(bool failure);

/* Returns when all that is due is written, or nothing has moved for that long. Where it holds
 * up the job, it also gives up on summing up the log. */
void mt_logger_await(int stall_ms, bool holds_up_job);

#endif
