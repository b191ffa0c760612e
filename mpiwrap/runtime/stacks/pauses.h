/* When the latest pauses began and ended, since a sample is read some time after it was taken. */
#ifndef MT_RUNTIME_STACKS_PAUSES_H
#define MT_RUNTIME_STACKS_PAUSES_H

#include <stdbool.h>
#include <stdint.h>

/* A pause has just begun or ended. */
void mt_pauses_note_switch(void);

/* True also for a time before all the switches that are remembered. */
bool mt_pauses_cover(uint64_t time);

#endif
