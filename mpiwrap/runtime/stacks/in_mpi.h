/* Samples that find a thread inside an MPI call. Under the sampler's lock. */
#ifndef MT_RUNTIME_STACKS_IN_MPI_H
#define MT_RUNTIME_STACKS_IN_MPI_H

#include "runtime/stacks/running_state.h"

/* If the stack is inside an MPI call, counts `ticks` for its path, and changes it. */
bool mt_in_mpi_take_path(mt_running *running, mt_stack *stack, uint64_t time, uint64_t ticks);

/* Whether it is inside one, recorded or not. If so it is cut to the call's site. */
bool mt_in_mpi_cut_at_call(mt_stack *stack, int32_t *site);

/* For the thread itself, without the lock: the call needs no samples. */
void mt_in_mpi_note_followed(mt_running *running, const mt_call *call);
bool mt_in_mpi_was_followed(const mt_running *running, uint64_t time);

#endif
