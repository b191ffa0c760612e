/* A sleeping thread that notes the time in the spool, at least once a second. It tells a hung rank
 * from a dead one on another host, and how long a killed rank had been in its call. */
#ifndef MT_RUNTIME_HEARTBEAT_H
#define MT_RUNTIME_HEARTBEAT_H

void mt_heartbeat_start(void);
void mt_heartbeat_stop(void);

#endif
