/* Cores that the job was given, and on which it has no rank or working thread. */
#include "findings/losses/cores.h"
#include "findings/stake.h"

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_UNUSED_CORES, &stake))
        return;
    mt_core_count cores = mt_count_cores(&context->ledger);
    stake.gain_ns = context->ledger.run_ns * (1 - cores.used / cores.given);
    mt_finding finding = mt_stake_finding(
        context, &stake,
        mt_finding_print(context, "The job has %s CPUs, and uses %s.",
                         mt_words_count(cores.given).text, mt_words_count(cores.used).text),
        "",
        "Start more ranks or threads, or ask for fewer cores. That does not hold if they are left "
        "free for their memory, or are second hardware threads.");
    finding.evidence =
        mt_finding_print(context, "The rest stand idle for %s in all.", mt_words_ns(stake.ns).text);
    mt_finding_add(context, finding);
}

const mt_finding_kind mt_unused_cores_finding = {.name = "unused_cores", .find = find};
