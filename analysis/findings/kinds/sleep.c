/* Time asleep, or blocked on something that is neither a file nor a lock. */
#include "findings/stake.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_SLEEP, &stake) ||
        !mt_stake_replay(context, &stake, MT_WITHOUT_SLEEP, 1))
        return;
    bool holds_up = stake.rank >= 0 && stake.form_ns[MT_LOSS_WAIT] > stake.ns / 4;
    mt_stake_add(context, &stake,
                 mt_finding_print(context, "%s sleep%s%s%s.", mt_stake_ranks(context, &stake),
                                  mt_stake_s(&stake), mt_stake_in(context, &stake, " in "),
                                  holds_up ? ", while others wait" : ""),
                 "",
                 "Take the sleep out, or wait for the event itself. If it waits for another "
                 "process, let that run in the background.");
}

const mt_finding_kind mt_sleep_finding = {.name = "sleep", .find = find};
