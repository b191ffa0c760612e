/* Ranks that work in turn, though none has too much to do. */
#include "findings/origins.h"

static double chained_share(const mt_job *job)
{
    double all_ns = 0, chained_ns = 0;
    MT_EACH (origin, &job->timeline.origins) {
        if (origin->kind == MT_WAIT_UNFINISHED)
            continue;
        all_ns += (double)mt_plus(origin->direct_ns, origin->chained_ns);
        chained_ns += (double)origin->chained_ns;
    }
    return all_ns > 0 ? chained_ns / all_ns : 0;
}

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_SERIAL_CHAIN, &stake))
        return;
    double chained = chained_share(context->job);
    const char *evidence = "Evening their work out would not end these waits.";
    if (chained >= 0.1)
        evidence =
            mt_finding_print(context, "%s %s of the waiting is for a rank that itself waited.",
                             evidence, mt_words_percent(chained).text);
    mt_origin_add(context, &stake, mt_origin_worst(context->job, MT_ABSENT, MT_ABSENT),
                  mt_finding_print(context,
                                   "Ranks take turns%s instead of working at the same time.",
                                   mt_stake_in(context, &stake, " in ")),
                  evidence,
                  "Send before computing, compute before receiving, or pass work on in smaller "
                  "pieces.");
}

const mt_finding_kind mt_serial_chain_finding = {.name = "serial_chain", .find = find};
