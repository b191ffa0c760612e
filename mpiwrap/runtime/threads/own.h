/* A thread's own dealings with the list: at its start and end, and at its first call or region. */
#ifndef MT_RUNTIME_THREADS_OWN_H
#define MT_RUNTIME_THREADS_OWN_H

#include "runtime/threads/thread.h"

/* This thread, listed now if it was not. NULL if memory is short, or in a forked child. */
mt_thread *mt_thread_own(void);

/* Gives this thread its recorder as mt_own_call. NULL if there is none. */
mt_call *mt_thread_become_caller(void);

/* Threads that this one starts in the meantime are MPI's. */
void mt_thread_set_initializing(bool initializing);

/* The loader's hooks. */
mt_thread_starter mt_thread_start;
void mt_region_begin(const char *name);
void mt_region_end(const char *name);

/* In the child of a fork. */
void mt_threads_forget(void);

#endif
