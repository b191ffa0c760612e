/* What the lifecycle needs of the slow side of call.h. */
#ifndef MT_RUNTIME_SLOW_CALL_H
#define MT_RUNTIME_SLOW_CALL_H

#include "runtime/call.h"

/* Records the call that started MPI, as lasting from the first tick until `end`. */
void mt_call_record_first(mt_call *call, const char *function, const void *address, uint64_t end);

/* A Fortran entry point begins its call before the C wrapper can end the wall time or a pause.
 * This begins that call, if there is one, again. */
void mt_call_restart(void);

#endif
