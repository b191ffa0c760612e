/* Follows one thread from outside: at each visit, where its time since the last one went. Under the
 * sampler's lock. */
#ifndef MT_RUNTIME_STACKS_WATCH_H
#define MT_RUNTIME_STACKS_WATCH_H

#include "runtime/stacks/survey.h"

/* NULL if memory is short. A new thread's clocks start at 0. */
mt_watch *mt_watch_create(mt_thread *thread, bool is_new);
void mt_watch_free(mt_watch *watch);

void mt_watch_visit(mt_watch *watch, const mt_visit *visit);

#endif
