/* A sleeping thread that notes the time in the spool, at least once a second. It tells a hung rank
 * from a dead one on another host, and how long a killed rank had been in its call. */
#ifndef MT_RUNTIME_HEARTBEAT_H
#define MT_RUNTIME_HEARTBEAT_H

#include <pthread.h>
#include <stdbool.h>

/* From the return until the stop the thread holds `life`, unless that is NULL. */
bool mt_heartbeat_start(pthread_mutex_t *life);
void mt_heartbeat_stop(void);

#endif
