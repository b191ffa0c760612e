/* MPI_Pcontrol. In a pause no call is recorded, but messages are counted per channel, so that the
 * k-th send still meets the k-th receive afterwards. */
#ifndef MT_RUNTIME_PAUSE_H
#define MT_RUNTIME_PAUSE_H

#include <stdint.h>

/* How much of the time up to `now` was paused. */
uint64_t mt_pause_ticks(uint64_t now);

#endif
