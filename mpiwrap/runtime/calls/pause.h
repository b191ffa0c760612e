/* MPI_Pcontrol. In a pause no call is recorded, but messages are counted per channel, so that the
 * k-th send still meets the k-th receive afterwards. */
#ifndef MT_RUNTIME_CALLS_PAUSE_H
#define MT_RUNTIME_CALLS_PAUSE_H

#include "runtime/recorder.h"

/* Returns whether that changed anything. */
bool mt_pause_set(bool paused);

/* An operation that is in a pause, or was posted in one. */
__attribute__((visibility("hidden"))) void mt_call_add_paused(mt_call *call, mt_record_type type,
                                                              mt_op op);

#endif
