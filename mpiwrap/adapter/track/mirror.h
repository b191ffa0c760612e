/* A thread's lasting copy of an application's array of requests, for the calls that cannot keep
 * theirs on the stack: because the array is long, or because a callback may jump out of MPI.
 *
 * A program passes much the same array again and again, so a call compares it with the copy and
 * looks only at what differs. Where a handle could be given out anew during the call, the mirror
 * also holds the requests, in a table of its own, and they stay there between calls. Whoever takes
 * one out spoils its entry in the copy. */
#ifndef MT_ADAPTER_TRACK_MIRROR_H
#define MT_ADAPTER_TRACK_MIRROR_H

#include "adapter/track/request_table.h"

#pragma GCC visibility push(hidden)

typedef struct mt_mirror mt_mirror;

/* One that no call of this thread is in; the same as before for the same `array`, which may be
 * NULL. `frame` tells an outer call from one that was jumped out of. NULL if memory is short. */
mt_mirror *mt_mirror_open(const void *array, const void *frame);
void mt_mirror_close(mt_mirror *mirror);

/* Memory until the mirror is closed. NULL if it is short. */
void *mt_mirror_scratch(mt_mirror *mirror, size_t bytes);

/* Before the real call. `*stale` gets the requests, linked by `next`, whose handles turn out to be
 * another's now. False if memory is short. */
bool mt_mirror_update(mt_mirror *mirror, const MPI_Request *handles, int count, mt_request **stale);

/* Says with mt_call_await what the array waits for. */
void mt_mirror_await(mt_mirror *mirror, mt_call *call);

/* The request that was at `index` before the real call. The caller owns it. NULL if there is none.
 */
mt_request *mt_mirror_claim(mt_mirror *mirror, int index);

/* For a request that is in no array. Holding returns a stale one that had the same handle. */
mt_request *mt_mirror_hold(mt_mirror *mirror, mt_request *request);
mt_request *mt_mirror_release(mt_mirror *mirror, uint64_t handle);

/* From any table but `own`, or any mirror. The caller owns it. NULL if it is not known. */
mt_request *mt_request_take_from_others(const mt_request_table *own, uint64_t handle);

/* Leaves the request where it is: another thread may be about to wait for it. */
void mt_request_mark_cancelling(uint64_t handle);

/* From the first persistent request on, a handle in an array may stand for nothing in flight. */
void mt_mirrors_expect_inactive(void);

#pragma GCC visibility pop

#endif
