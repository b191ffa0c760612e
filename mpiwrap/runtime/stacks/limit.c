#include "runtime/stacks/limit.h"

#include <sys/param.h>

#include "runtime/spool/define.h"
#include "runtime/spool/fold.h"
#include "runtime/state.h"

enum {
    RUN_PER_COST = 70,    /* sampling and counters take the rest of the 2% */
    CREDIT_NS = 30000000, /* so that a burst of calls is still counted whole */
    DEBT_NS = 10000000,
};

static uint64_t updated, paid_ticks, rest_start, rest_end;
static int64_t credit;

static bool is_resting(void)
{
    return rest_end == UINT64_MAX;
}

static void start_rest(void)
{
    mt_note(MT_NOTE_OF_RESTS
            " within 2%% of the run time: numbers of calls "
            "and bytes are lower bounds, and a part of the time in MPI is estimated from samples");
    mt_slow_path_flags |= MT_SLOW_RESTING;
    rest_start = mt_now();
    rest_end = UINT64_MAX;
}

void mt_limit_stop(uint64_t now)
{
    if (!is_resting())
        return;
    mt_slow_path_flags &= ~(uintptr_t)MT_SLOW_RESTING;
    rest_end = now;
}

void mt_limit_update(uint64_t now)
{
    int64_t most = (int64_t)mt_ticks_in(CREDIT_NS);
    uint64_t cost_ticks = mt_fold_cost_ticks();
    credit = updated ? MIN(credit + (int64_t)(now - updated) / RUN_PER_COST, most) : most;
    credit -= (int64_t)(cost_ticks - paid_ticks);
    paid_ticks = cost_ticks;
    updated = now;
    if (credit >= 0)
        mt_limit_stop(now);
    else if (!is_resting() && -credit > (int64_t)mt_ticks_in(DEBT_NS))
        start_rest();
}

bool mt_limit_hides(uint64_t time, uint64_t latest_call_start)
{
    return rest_start && time >= rest_start && (time < rest_end || latest_call_start < rest_end);
}
