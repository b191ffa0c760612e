/* The calls that leave the fast path: a thread's first, nested, paused and Fortran ones. */
#ifndef MT_RUNTIME_CALLS_SLOW_CALL_H
#define MT_RUNTIME_CALLS_SLOW_CALL_H

#include "runtime/recorder.h"

#pragma GCC visibility push(hidden)

mt_call *mt_call_begin_slowly(const char *function, const void *address, const void *frame);
void mt_call_add_slowly(mt_call *call, mt_record_type type, mt_op op);
void mt_call_end_slowly(mt_call *call);

/* For a Fortran entry point, around its call into the binding. `function` is the C name. If the
 * binding calls that function's C wrapper, the wrapper takes the call over, with the Fortran call
 * site; the binding's other calls are not recorded. If it does not, leave records the time alone.
 */
mt_call *mt_call_shim_enter(const char *function, const void *address, const void *frame);
void mt_call_shim_leave(mt_call *call);

/* The call begins only now, since the time so far was the tool's. What it awaits is kept. */
void mt_call_restart_clock(mt_call *call);

/* A Fortran entry point begins its call before the C wrapper can end the wall time or a pause.
 * This begins that call, if there is one, again. */
void mt_call_restart(void);

/* Records the call that started MPI, as lasting from the first tick until `end`. */
void mt_call_record_first(mt_call *call, const char *function, const void *address, uint64_t end);

#pragma GCC visibility pop

#endif
