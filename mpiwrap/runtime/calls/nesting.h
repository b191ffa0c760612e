/* Calls that the application makes from inside others: in an attribute's callback, an error handler
 * or a reduction. The outer call's clock stops for them, so no two calls of a thread overlap. */
#ifndef MT_RUNTIME_CALLS_NESTING_H
#define MT_RUNTIME_CALLS_NESTING_H

#include "runtime/recorder.h"

/* For a new call from `address`, in the wrapper at `frame`, while the recorder is in another.
 * Puts that one aside, or ends it if it was jumped out of. False if the new call is not to be
 * recorded: MPI itself makes it, or a signal handler. */
bool mt_nesting_make_way(mt_call *call, const void *address, const void *frame);

/* After the inner call has ended, goes on with the outer one. */
void mt_nesting_resume(mt_call *call);

#endif
