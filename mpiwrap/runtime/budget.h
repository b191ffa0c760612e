/* Time for exact work that a program may call for too often, which must then be done cheaply. */
#ifndef MT_RUNTIME_BUDGET_H
#define MT_RUNTIME_BUDGET_H

#include "runtime/state.h"

enum { MT_BUDGET_START_NS = 5000000, MT_RUN_PER_BUDGET = 200 };

typedef struct {
    _Atomic uint64_t spent_ticks;
} mt_budget;

static inline bool mt_budget_is_spent(const mt_budget *budget)
{
    return budget->spent_ticks > mt_ticks_in(MT_BUDGET_START_NS) + mt_now() / MT_RUN_PER_BUDGET;
}

#endif
