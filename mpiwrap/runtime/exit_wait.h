/* The wait of an exiting rank for its job's log. */
#ifndef MT_RUNTIME_EXIT_WAIT_H
#define MT_RUNTIME_EXIT_WAIT_H

#include <poll.h>

enum { MT_LONGEST_LOG_WAIT_MS = 5000 };

/* The helper closes the connection when the log is written or has stalled. */
static inline void mt_await_close(int connection)
{
    poll(&(struct pollfd){.fd = connection, .events = POLLIN}, 1, MT_LONGEST_LOG_WAIT_MS);
}

#endif
