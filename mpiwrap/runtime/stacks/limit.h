/* Holds the cost of a centre's log to 2%. Where calls come too fast for that, the recorder rests
 * for spans of about a second: calls pass it by, and samples tell their time. Under the sampler's
 * lock. */
#ifndef MT_RUNTIME_STACKS_LIMIT_H
#define MT_RUNTIME_STACKS_LIMIT_H

#include <stdbool.h>
#include <stdint.h>

/* Begins or ends a rest, as the cost so far asks. */
void mt_limit_update(uint64_t now);

/* Ends a rest for good. */
void mt_limit_stop(uint64_t now);

/* Whether a thread's call at that time went unrecorded, if its latest recorded one began then. */
bool mt_limit_hides(uint64_t time, uint64_t latest_call_start);

#endif
