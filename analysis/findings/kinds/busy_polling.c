/* Ranks that spend their time in polls that find nothing. */
#include <math.h>

#include "findings/context.h"

#define LEAST_SHARE 0.05

enum { MANY_POLLS = 1000 };

static void find(mt_finding_context *context)
{
    const mt_job *job = context->job;
    const mt_job_rank *worst = context->metrics.rows->rank;
    double mean_ns = 0, polls = 0;
    MT_EACH (metrics, &context->metrics) {
        mean_ns += (double)metrics->rank->poll_ns / (double)context->metrics.count;
        polls += (double)metrics->rank->polls;
        if (metrics->rank->poll_ns > worst->poll_ns)
            worst = metrics->rank;
    }
    if (worst->polls < MANY_POLLS || !mt_finding_matters(context, mean_ns, LEAST_SHARE))
        return;
    mt_rank_list ranks = {0};
    MT_EACH (metrics, &context->metrics)
        if (metrics->rank->poll_ns >= worst->poll_ns / 2)
            mt_rank_list_add(&ranks, metrics->rank->rank);
    const mt_job_site *most = NULL;
    MT_EACH (site, &job->sites)
        if (!most || site->poll_ns > most->poll_ns)
            most = site;
    mt_finding_add(
        context,
        (mt_finding){
            .headline = mt_finding_print(context, "%s poll%s busily: %s calls find nothing.",
                                         mt_finding_ranks(context, &ranks),
                                         ranks.count == 1 ? "s" : "", mt_words_count(polls).text),
            .evidence = mt_finding_print(
                context,
                "Rank %d spends %s, %s of its time, in fruitless polls. The time between them "
                "is compute in the tables.",
                worst->rank, mt_words_ns((double)worst->poll_ns).text,
                mt_words_percent((double)worst->poll_ns / (double)worst->wall_ns).text),
            .place = mt_finding_site(context, most, most ? most->polls : 0),
            .advice = "Do more work between polls; with none to do, call MPI_Wait or MPI_Probe.",
            .gain_ns = (int64_t)fmin(mean_ns, context->run_ns),
            .rank = worst->rank});
}

const mt_finding_kind mt_busy_polling_finding = {.name = "busy_polling", .find = find};
