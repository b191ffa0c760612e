/* Short interruptions of single ranks, for which all the others then wait. */
#include "findings/stake.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_NOISE, &stake))
        return;
    bool is_kernel = stake.state_ns[MT_DOING_KERNEL] > stake.ns / 2;
    mt_stake_add(
        context, &stake,
        mt_finding_print(context, "Ranks are held up now and then by %s, and the rest wait.",
                         is_kernel ? "the kernel" : "other processes"),
        "",
        is_kernel ? "Look for page faults and system calls there, or synchronise less often."
                  : "Leave a core of each node to the system, bind the ranks to the "
                    "others, or synchronise less often.");
}

const mt_finding_kind mt_noise_finding = {
    .name = "noise", .find = find, .precedence = MT_FINDING_OF_SURROUNDINGS};
