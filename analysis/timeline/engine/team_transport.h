/* How the processes of a team reach each other. Unless noted, all make each call, in the same
 * order. A failure ends the job. What is received comes from malloc, and is the caller's. */
#ifndef MT_TIMELINE_TEAM_TRANSPORT_H
#define MT_TIMELINE_TEAM_TRANSPORT_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    void *data;
    size_t size;
} mt_bytes;

typedef struct {
    int32_t (*minimum)(int32_t value);
    /* The other processes receive the sender's bytes. */
    void (*broadcast)(mt_bytes *bytes, int32_t sender);
    /* Process 0 receives each process's bytes and their list, as one allocation; the others NULL.
     */
    mt_bytes *(*gather)(mt_bytes own);
    /* Sends out[p] to each process p, and receives in[p]. */
    void (*exchange)(const mt_bytes *out, mt_bytes *in);
    /* Between two processes alone: each receives what the other sends. */
    mt_bytes (*swap)(mt_bytes out, int32_t peer);
} mt_transport;

#endif
