/* The wait status of a process that is somebody else's child. */
#ifndef MT_RUNTIME_HELPER_WAIT_STATUS_H
#define MT_RUNTIME_HELPER_WAIT_STATUS_H

#include <stdbool.h>

/* Both take its /proc/PID/stat, opened while it lived; that and `pidfd` may be -1. */
bool mt_process_is_reaped(int stat_file);

/* For a process that has begun to end: the status as wait() gives it, or -1 if it is not to be had
 * in time. Before Linux 6.15 that is so once the parent has reaped it. */
int mt_wait_status(int stat_file, int pidfd, int patience_ms);

#endif
