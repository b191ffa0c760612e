/* Ranks that wait because others have more to do. */
#include "findings/origins.h"

#define LEAST_SHARE 0.10

/* The site with the most time, other than MPI_Init and MPI_Finalize. */
static int32_t longest_site(const mt_job *job)
{
    int32_t longest = MT_ABSENT;
    MT_EACH (site, &job->sites)
        if (!job->functions.rows[site->function].outside_wall && site->calls > 0 &&
            (longest == MT_ABSENT || site->duration_ns > job->sites.rows[longest].duration_ns))
            longest = (int32_t)(site - job->sites.rows);
    return longest;
}

/* The ranks nearer to the busiest than to the mean, and the others. */
typedef struct {
    mt_rank_list heavy, light;
    double heavy_ns, light_ns; /* the mean compute time of each */
    double light_cpu_ns;       /* the mean of what the light ones ran while computing */
    int32_t node;              /* that has all the heavy ranks and no others, or MT_ABSENT */
} split;

static split split_ranks(const mt_finding_context *context)
{
    const mt_job_rank *busiest = context->busiest->rank;
    double border_ns = (context->mean_compute_ns + (double)busiest->compute_ns) / 2;
    split ranks = {.node = context->job->nodes.rows[busiest->node].ranks > 1 ? busiest->node
                                                                             : MT_ABSENT};
    MT_EACH (metrics, &context->metrics) {
        const mt_job_rank *rank = metrics->rank;
        bool heavy = (double)rank->compute_ns > border_ns;
        mt_rank_list_add(heavy ? &ranks.heavy : &ranks.light, rank->rank);
        *(heavy ? &ranks.heavy_ns : &ranks.light_ns) += (double)rank->compute_ns;
        ranks.light_cpu_ns += heavy ? 0 : (double)metrics->compute_cpu_ns;
        if (heavy != (rank->node == busiest->node))
            ranks.node = MT_ABSENT;
    }
    ranks.heavy_ns /= (double)ranks.heavy.count;
    ranks.light_ns /= (double)ranks.light.count;
    ranks.light_cpu_ns /= (double)ranks.light.count;
    return ranks;
}

static const char *imbalance_headline(mt_finding_context *context, const split *ranks)
{
    double ratio = ranks->heavy_ns / ranks->light_ns;
    const char *how = ratio > 100 ? "all the work"
                      : ratio < 2 ? mt_finding_print(context, "%.0f%% longer", 100 * (ratio - 1))
                                  : mt_finding_print(context, "%.1f times as long", ratio);
    bool one = ranks->heavy.count == 1;
    const char *verb = ratio > 100 ? (one ? "does nearly" : "do nearly")
                       : one       ? "computes"
                                   : "compute";
    const char *waiters =
        ranks->light.cut ? "the other ranks" : mt_finding_ranks(context, &ranks->light);
    return mt_finding_print(context, "%s wait%s because %s %s %s.", waiters,
                            ranks->light.count == 1 ? "s" : "",
                            mt_finding_ranks(context, &ranks->heavy), verb, how);
}

static const char *imbalance_evidence(mt_finding_context *context, const split *ranks,
                                      const mt_origin_row *origin)
{
    const mt_job *job = context->job;
    const mt_rank_metrics *busiest = context->busiest;
    const char *text = mt_finding_print(
        context, "Rank %d computes for %s, %s for %s%s.", busiest->rank->rank,
        mt_words_ns((double)busiest->rank->compute_ns).text,
        ranks->light.count == 1 ? mt_finding_ranks(context, &ranks->light) : "those that wait",
        mt_words_ns(ranks->light_ns).text, ranks->light.count == 1 ? "" : " on average");
    if (origin && origin->waiting_site >= 0)
        text = mt_finding_print(context, "%s Others wait %s in all for rank %d, longest at %s.",
                                text, mt_words_ns((double)busiest->caused_ns).text,
                                busiest->rank->rank, mt_words_site(job, origin->waiting_site).text);
    double off_cpu_ns = (double)busiest->rank->compute_ns - (double)busiest->compute_cpu_ns;
    double more_cpu_ns = (double)busiest->compute_cpu_ns - ranks->light_cpu_ns;
    if (busiest->compute_cpu_ns >= 0 && more_cpu_ns < 0.1 * (ranks->heavy_ns - ranks->light_ns))
        text = mt_finding_print(
            context, "%s For %s of its compute it is off its CPU: in I/O, asleep or preempted.",
            text, mt_words_ns(off_cpu_ns).text);
    if (ranks->node != MT_ABSENT)
        text = mt_finding_print(context, "%s The slow ranks are just those of node %.200s.", text,
                                job->nodes.rows[ranks->node].name);
    return text;
}

static void find(mt_finding_context *context)
{
    const mt_job_rank *busiest = context->busiest->rank;
    double gain_ns = (double)busiest->compute_ns - context->mean_compute_ns;
    if (!mt_finding_matters(context, gain_ns - context->slow_node_ns, LEAST_SHARE))
        return;
    split ranks = split_ranks(context);
    const mt_origin_row *origin = mt_origin_worst(context->job, busiest->rank, gain_ns);
    const char *place = mt_origin_describe(context, origin);
    int32_t site = longest_site(context->job);
    if (!origin && site != MT_ABSENT)
        place = mt_finding_print(context, "most time in MPI goes to %s",
                                 mt_words_site(context->job, site).text);
    mt_finding_add(
        context,
        (mt_finding){
            .headline = imbalance_headline(context, &ranks),
            .evidence = imbalance_evidence(context, &ranks, origin),
            .place = place,
            .advice = mt_origin_advice(
                origin,
                mt_finding_print(
                    context, "Move work from %s to the others. Faster MPI calls would not help.",
                    ranks.heavy.cut ? "those ranks" : mt_finding_ranks(context, &ranks.heavy))),
            .gain_ns = (int64_t)gain_ns,
            .rank = busiest->rank});
}

const mt_finding_kind mt_imbalance_finding = {.name = "imbalance", .find = find};
