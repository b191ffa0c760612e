/* Ranks that work in turn, though none has too much to do. */
#include <math.h>

#include "findings/origins.h"

#define LEAST_SHARE 0.10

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
    const mt_job *job = context->job;
    double ideal_ns = context->ideal_ns;
    double gain_ns = ideal_ns - (double)context->busiest->rank->compute_ns, noise_ns = 0;
    /* Ranks that other processes hold up in turn look like a chain, but are none. */
    MT_EACH (metrics, &context->metrics)
        noise_ns = fmax(noise_ns, 2 * mt_rank_metrics_stolen_ns(metrics));
    const mt_origin_row *origin = mt_origin_worst(job, MT_ABSENT, gain_ns);
    if (!origin ||
        !mt_finding_matters(context, gain_ns - noise_ns - context->one_sided_ns, LEAST_SHARE))
        return;

    double chained = chained_share(job);
    const char *evidence = mt_finding_print(
        context,
        "No rank computes for more than %s, yet on an ideal network the run would take %s%s.",
        mt_words_ns((double)context->busiest->rank->compute_ns).text,
        job->timeline.totals.ideal_estimated ? "an estimated " : "", mt_words_ns(ideal_ns).text);
    if (chained >= 0.1)
        evidence =
            mt_finding_print(context, "%s %s of the waiting is for a rank that itself waited.",
                             evidence, mt_words_percent(chained).text);
    mt_finding_add(
        context,
        (mt_finding){.headline = "Ranks take turns instead of working at the same time.",
                     .evidence = evidence,
                     .place = mt_origin_describe(context, origin),
                     .advice = mt_origin_advice(
                         origin,
                         "Send before computing, pass work on in smaller pieces, or balance "
                         "each phase on its own."),
                     .gain_ns = (int64_t)gain_ns,
                     .rank = origin->cause_rank});
}

const mt_finding_kind mt_serial_chain_finding = {.name = "serial_chain", .find = find};
