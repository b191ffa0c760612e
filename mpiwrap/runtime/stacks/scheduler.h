/* What the kernel tells of a thread that is off its CPU, to anybody. Under the sampler's lock. */
#ifndef MT_RUNTIME_STACKS_SCHEDULER_H
#define MT_RUNTIME_STACKS_SCHEDULER_H

#include <sys/types.h>

#include "base/descriptor.h"
#include "trace/code.h"

/* Start with the id, and zeros. */
typedef struct {
    pid_t os_id;
    mt_descriptor files[3];
} mt_task;

void mt_task_close(mt_task *task);

typedef struct {
    mt_doing seen; /* by its system call; a futex counts as idle */
    uintptr_t stack_pointer, address;
} mt_task_block;

/* False if it runs or could, or if that is not known. */
bool mt_task_is_blocked(mt_task *task, mt_task_block *block);

/* Its time in a run queue so far, without a present wait; -1 if not known. */
int64_t mt_task_queued_ns(mt_task *task);

/* How often it has blocked; -1 if not known. */
int64_t mt_task_blocks(mt_task *task);

#endif
