/* Tells by a stack's frames what the kernel cannot: that a thread waits, and for what. */
#ifndef MT_RUNTIME_PROBES_WAITING_H
#define MT_RUNTIME_PROBES_WAITING_H

#include "runtime/unwind/stack.h"

/* For a sample outside MPI. `seen` is what the kernel says: user, kernel, preempted, I/O, sleep, or
 * idle for a futex. Returns that, or idle, lock, GPU wait, or I/O for formatting. It takes no lock.
 */
mt_doing mt_waiting_judge(const mt_stack *stack, mt_doing seen);

#endif
