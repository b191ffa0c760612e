/* Tells of ranks that can never get on: cycles of waits, and collectives that do not match. */
#ifndef MT_STATUS_DEADLOCK_H
#define MT_STATUS_DEADLOCK_H

#include "status/narrator.h"

void mt_tell_deadlocks(mt_narrator *s);

#endif
