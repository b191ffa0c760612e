/* Gives the time that a visit has measured its stacks and states. Under the sampler's lock. */
#ifndef MT_RUNTIME_STACKS_PLACES_H
#define MT_RUNTIME_STACKS_PLACES_H

#include "runtime/stacks/survey.h"

/* In this order. `blocked` is that part of the span's time outside MPI. */
void mt_places_follow_blocked(mt_survey *seen, int64_t blocked);
void mt_places_follow_running(mt_survey *seen, int64_t blocked);

/* Records the time that a thread has stayed blocked in one place so far. */
void mt_places_record_stay(mt_survey *seen);

#endif
