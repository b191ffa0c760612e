/* A thread's open visits to regions. They are kept in its slot too, and so outlast a kill. Whoever
 * calls these holds the thread's lock. */
#ifndef MT_RUNTIME_THREADS_VISITS_H
#define MT_RUNTIME_THREADS_VISITS_H

#include "runtime/threads/thread.h"

/* Before the wall time begins, only the order of the open visits is kept. */
void mt_visit_begin(mt_thread *thread, const char *name);
void mt_visit_end(mt_thread *thread, const char *name);

bool mt_visits_are_open(const mt_thread *thread);

/* Starts the clocks of the visits that were begun early, once the thread has a recorder. */
void mt_visits_start(mt_thread *thread);

mt_thread_action mt_visits_end_all;
void mt_visits_free(mt_thread *thread);

#endif
