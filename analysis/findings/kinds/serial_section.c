/* Threads that are idle while one works outside any parallel region. */
#include "findings/stake.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (mt_stake_of(context, MT_CAUSE_SERIAL_SECTION, &stake))
        mt_stake_add(
            context, &stake,
            mt_finding_print(context, "On %s, one thread works%s while the rest are idle.",
                             mt_stake_ranks(context, &stake), mt_stake_in(context, &stake, " in ")),
            "", "Run that code in parallel too, or use more ranks with fewer threads each.");
}

const mt_finding_kind mt_serial_section_finding = {.name = "serial_section", .find = find};
