/* Tells which ranks the others wait for, and what those are doing. */
#ifndef MT_STATUS_WAITING_H
#define MT_STATUS_WAITING_H

#include "status/narrator.h"

void mt_tell_waiting(mt_narrator *s);

/* For when there is nothing else to tell: who has not finished. */
void mt_tell_calm(mt_narrator *s);

/* The lowest rank that others wait for and that waits for none, or MT_SNAPSHOT_NONE. */
int32_t mt_waiting_culprit(const mt_narrator *s);

#endif
