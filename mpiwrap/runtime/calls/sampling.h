/* The rule for when counters are read: at an MPI entry or exit, once they are due. */
#ifndef MT_RUNTIME_CALLS_SAMPLING_H
#define MT_RUNTIME_CALLS_SAMPLING_H

#include "runtime/recorder.h"

/* Sets call->due anew, and at an entry call->start. */
__attribute__((visibility("hidden"))) void mt_call_boundary(mt_call *call, mt_boundary boundary);

#endif
