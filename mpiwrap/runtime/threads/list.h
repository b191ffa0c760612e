/* The list of the process's threads, and their way from being listed to their last reading. All of
 * these need the list's lock. */
#ifndef MT_RUNTIME_THREADS_LIST_H
#define MT_RUNTIME_THREADS_LIST_H

#include "runtime/threads/thread.h"

/* It opens a section too. */
void mt_thread_list_lock(void);
void mt_thread_list_unlock(void);

/* NULL if it is not listed. */
mt_thread *mt_thread_listed(pid_t os_id);

/* NULL if memory is short. While the wall time runs, the thread is defined and counted at once. */
mt_thread *mt_thread_list_add(pid_t os_id, mt_thread_role role, mt_counting_start start);

/* Frees it, after its last reading if there is a `call` to record that. */
void mt_thread_list_remove(mt_call *call, mt_thread *thread);

/* Defines the listed threads, `first` first, and starts their counters and early regions. */
void mt_thread_list_start(mt_thread *first);

/* Hears of each defined thread, with the list locked and the thread not. */
typedef struct {
    void (*started)(mt_thread *thread, mt_counting_start start);
    void (*ending)(mt_thread *thread);
} mt_thread_observer;

/* Before mt_thread_list_start. `observer` must last. */
void mt_thread_list_observe(const mt_thread_observer *observer);

/* Calls `act` for each defined thread that has not retired, with that thread locked. */
void mt_thread_list_each(mt_call *call, mt_thread_action *act);

/* Lists the threads that the kernel knows and we do not, and removes such threads that have ended.
 * `call` is NULL before the wall time. */
void mt_thread_list_survey(mt_call *call, mt_thread_role role);

/* Gives it a recorder, which it keeps until it ends. False if there is none. */
bool mt_thread_give_recorder(mt_thread *thread);

void mt_thread_set_role(mt_thread *thread, mt_thread_role role);

/* Takes the last readings, ends the open regions, and accounts for threads that were never seen. */
void mt_thread_list_retire(mt_call *call);

/* Gives the counters' descriptors back. */
void mt_thread_list_stop_counting(void);

/* In the child of a fork, without the lock. */
void mt_thread_list_forget(void);

#endif
