/* The threads that the library knows, and their slots for the program's data. */
#ifndef MT_PAPI_THREADS_H
#define MT_PAPI_THREADS_H

#include <stdbool.h>

bool mt_papi_thread_is_registered(void);
/* Forgets the calling thread, which must be registered. */
void mt_papi_thread_forget(void);
void mt_papi_threads_reset(void);

#endif
