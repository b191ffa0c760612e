/* Who is running, without a system call, and what a fork does to it. */
#ifndef MT_COMPONENTS_PROCESS_H
#define MT_COMPONENTS_PROCESS_H

#include <sys/types.h>

extern _Thread_local pid_t mt_process_known_thread_id __attribute__((visibility("hidden")));

/* One more in the child of a fork than in its parent. */
extern unsigned mt_process_generation __attribute__((visibility("hidden")));

pid_t mt_process_learn_thread_id(void);

static inline pid_t mt_process_thread_id(void)
{
    pid_t known = mt_process_known_thread_id;
    return known ? known : mt_process_learn_thread_id();
}

/* The one lock of the name tables. It is recursive, and free in the child of a fork. */
void mt_process_lock(void);
void mt_process_unlock(void);

#endif
