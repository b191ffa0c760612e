/* The callers above an MPI call. A path is a stack whose innermost frame is the call's site. */
#ifndef MT_RUNTIME_CALLS_PATHS_H
#define MT_RUNTIME_CALLS_PATHS_H

#include "runtime/recorder.h"
#include "runtime/unwind/stack.h"

#pragma GCC visibility push(hidden)

/* Runs on the calling thread, in a section, after the call is committed: `call` still has its
 * site, start and end, and can record. */
typedef void mt_path_taker(mt_call *call, const mt_stack *path);

/* From now on `take` gets the path of each site's first call, and of long calls as far as they are
 * cheap to follow. After mt_unwind_start. */
void mt_paths_start(mt_path_taker *take);

/* If the sample was taken inside an MPI call, cuts it down to that call's path and gives the site's
 * id, which is MT_NO_SITE if it cannot be told. One in a reading of MPI's clock is cut down too,
 * and is the caller's own. From any thread. */
enum { MT_NO_SITE = -1 };
bool mt_path_of_sample(mt_stack *stack, int32_t *site);

/* ---- For the calls themselves. ---- */

/* At the end of a call on the slow path. Returns when the next has to take that path: soon enough
 * that no long call passes unseen, with no test of its length on the fast one. */
uint64_t mt_paths_follow(mt_call *call);

#pragma GCC visibility pop

#endif
