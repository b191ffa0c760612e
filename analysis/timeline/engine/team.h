/* Who shares a merge: one or more processes, each with threads. Every process runs the same code,
 * and makes the calls below in the same order. They all get the same status back, and on failure
 * the same error text. Process 0 is the root. */
#ifndef MT_TIMELINE_TEAM_H
#define MT_TIMELINE_TEAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "timeline/engine/team_threads.h"
#include "timeline/engine/team_transport.h"

typedef struct {
    int32_t process, processes;
    int32_t threads;
    bool shows_progress;
    const mt_transport *transport; /* NULL for a single process */
} mt_team;

/* A single process. With 0 threads it takes the cores that it may run on. It shows progress if
 * standard error is a terminal. */
mt_team mt_team_alone(int32_t threads);

/* The first failure among the processes, or MT_OK. */
mt_status mt_team_agree(const mt_team *team, mt_status status);

/* Gives the other processes a copy of the root's bytes, which they free. */
mt_status mt_team_broadcast(const mt_team *team, mt_bytes *bytes);

/* Sends out[p] to each process p, and fills in[p] with memory that the caller frees. It needs
 * several processes. */
static inline void mt_team_exchange(const mt_team *team, const mt_bytes *out, mt_bytes *in)
{
    team->transport->exchange(out, in);
}

typedef mt_status mt_team_produce(void *context, int64_t index, mt_bytes *result);
typedef mt_status mt_team_consume(void *context, int64_t index, mt_bytes result);

/* Calls `produce` for 0 to count - 1, each on some thread of some process. It may set a result,
 * from malloc. The root's calling thread hands the results to `consume` (unless that is NULL) in
 * order, and frees them. Few are held at a time. Index i is made by process
 * i % processes. `activity` is for the progress line. */
mt_status mt_team_map(const mt_team *team, const char *activity, int64_t count,
                      mt_team_produce *produce, mt_team_consume *consume, void *context);

/* Runs this process's own tasks, first to end - 1, on its threads. */
mt_status mt_team_run(const mt_team *team, const char *activity, int64_t first, int64_t end,
                      mt_team_task *task, void *context);

/* Sets the block's size, up to the one that it comes with. 0 ends the relay. */
typedef mt_status mt_team_fill(void *context, mt_bytes *block);
typedef mt_status mt_team_drain(void *context, mt_bytes block, double *share_done);

/* The process that fills a relay's blocks. */
static inline int32_t mt_team_filler(const mt_team *team)
{
    return team->processes > 1;
}

/* Fills blocks, and drains them in order on the root. With a second process or thread, the next is
 * filled while one is drained. */
mt_status mt_team_relay(const mt_team *team, const char *activity, size_t block_bytes,
                        mt_team_fill *fill, mt_team_drain *drain, void *context);

#endif
