/* Findings about ranks that wait for others' work: imbalance and serial chains. */
#include <math.h>

#include "report/findings/inquiry.h"

#define LEAST_SHARE 0.10

static int64_t origin_ns(const mt_origin_row *origin)
{
    return mt_plus(origin->direct_ns, origin->chained_ns);
}

/* The stretch of that rank, or of any if it is MT_ABSENT, that others waited longest for. */
static const mt_origin_row *worst_origin(const mt_job *job, int32_t rank)
{
    MT_EACH (origin, &job->timeline.origins)
        if (rank == MT_ABSENT ? origin->cause_rank >= 0 : origin->cause_rank == rank)
            return origin;
    return NULL;
}

static const char *describe_stretch(mt_inquiry *inquiry, const mt_origin_row *origin)
{
    if (!origin)
        return "";
    const mt_job *job = inquiry->job;
    const char *region = origin->region < 0
                             ? ""
                             : mt_inquiry_print(inquiry, " in region '%.200s'",
                                                job->regions.rows[origin->region].name);
    const char *calls = "";
    mt_phrase before = mt_words_site(job, origin->site_before);
    mt_phrase after = mt_words_site(job, origin->site_after);
    if (*after.text && origin->site_before == origin->site_after)
        calls = mt_inquiry_print(inquiry, " between its calls of %s", after.text);
    else if (*before.text && *after.text)
        calls = mt_inquiry_print(inquiry, " between %s and %s", before.text, after.text);
    else if (*before.text || *after.text)
        calls = mt_inquiry_print(inquiry, " %s %s%s", *after.text ? "before" : "after", before.text,
                                 after.text);
    return mt_inquiry_print(inquiry, "rank %d's work%s%s", origin->cause_rank, region, calls);
}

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

static split split_ranks(const mt_inquiry *inquiry)
{
    const mt_job_rank *busiest = inquiry->busiest->rank;
    double border_ns = (inquiry->mean_compute_ns + (double)busiest->compute_ns) / 2;
    split ranks = {.node = inquiry->job->nodes.rows[busiest->node].ranks > 1 ? busiest->node
                                                                             : MT_ABSENT};
    MT_EACH (load, &inquiry->loads) {
        const mt_job_rank *rank = load->rank;
        bool heavy = (double)rank->compute_ns > border_ns;
        mt_rank_list_add(heavy ? &ranks.heavy : &ranks.light, rank->rank);
        *(heavy ? &ranks.heavy_ns : &ranks.light_ns) += (double)rank->compute_ns;
        ranks.light_cpu_ns += heavy ? 0 : (double)load->compute_cpu_ns;
        if (heavy != (rank->node == busiest->node))
            ranks.node = MT_ABSENT;
    }
    ranks.heavy_ns /= (double)ranks.heavy.count;
    ranks.light_ns /= (double)ranks.light.count;
    ranks.light_cpu_ns /= (double)ranks.light.count;
    return ranks;
}

static const char *imbalance_headline(mt_inquiry *inquiry, const split *ranks)
{
    double ratio = ranks->heavy_ns / ranks->light_ns;
    const char *how = ratio > 100 ? "all the work"
                      : ratio < 2 ? mt_inquiry_print(inquiry, "%.0f%% longer", 100 * (ratio - 1))
                                  : mt_inquiry_print(inquiry, "%.1f times as long", ratio);
    bool one = ranks->heavy.count == 1;
    const char *verb = ratio > 100 ? (one ? "does nearly" : "do nearly")
                       : one       ? "computes"
                                   : "compute";
    const char *waiters =
        ranks->light.cut ? "the other ranks" : mt_inquiry_ranks(inquiry, &ranks->light);
    return mt_inquiry_print(inquiry, "%s wait%s because %s %s %s.", waiters,
                            ranks->light.count == 1 ? "s" : "",
                            mt_inquiry_ranks(inquiry, &ranks->heavy), verb, how);
}

static const char *imbalance_evidence(mt_inquiry *inquiry, const split *ranks,
                                      const mt_origin_row *origin)
{
    const mt_job *job = inquiry->job;
    const mt_load *busiest = inquiry->busiest;
    const char *text = mt_inquiry_print(
        inquiry, "Rank %d computes for %s, %s for %s%s.", busiest->rank->rank,
        mt_words_ns((double)busiest->rank->compute_ns).text,
        ranks->light.count == 1 ? mt_inquiry_ranks(inquiry, &ranks->light) : "those that wait",
        mt_words_ns(ranks->light_ns).text, ranks->light.count == 1 ? "" : " on average");
    if (origin && origin->waiting_site >= 0)
        text = mt_inquiry_print(inquiry, "%s Others wait %s in all for rank %d, longest at %s.",
                                text, mt_words_ns((double)busiest->caused_ns).text,
                                busiest->rank->rank, mt_words_site(job, origin->waiting_site).text);
    double off_cpu_ns = (double)busiest->rank->compute_ns - (double)busiest->compute_cpu_ns;
    double more_cpu_ns = (double)busiest->compute_cpu_ns - ranks->light_cpu_ns;
    if (busiest->compute_cpu_ns >= 0 && more_cpu_ns < 0.1 * (ranks->heavy_ns - ranks->light_ns))
        text = mt_inquiry_print(
            inquiry, "%s For %s of its compute it is off its CPU: in I/O, asleep or preempted.",
            text, mt_words_ns(off_cpu_ns).text);
    if (ranks->node != MT_ABSENT)
        text = mt_inquiry_print(inquiry, "%s The slow ranks are just those of node %.200s.", text,
                                job->nodes.rows[ranks->node].name);
    return text;
}

void mt_find_imbalance(mt_inquiry *inquiry)
{
    const mt_job_rank *busiest = inquiry->busiest->rank;
    double gain_ns = (double)busiest->compute_ns - inquiry->mean_compute_ns;
    if (!mt_inquiry_matters(inquiry, gain_ns - inquiry->explained_ns, LEAST_SHARE))
        return;
    split ranks = split_ranks(inquiry);
    const mt_origin_row *origin = worst_origin(inquiry->job, busiest->rank);
    const char *place = describe_stretch(inquiry, origin);
    int32_t site = longest_site(inquiry->job);
    if (!origin && site != MT_ABSENT)
        place = mt_inquiry_print(inquiry, "most time in MPI goes to %s",
                                 mt_words_site(inquiry->job, site).text);
    mt_inquiry_add(
        inquiry,
        (mt_finding){.kind = "imbalance",
                     .headline = imbalance_headline(inquiry, &ranks),
                     .evidence = imbalance_evidence(inquiry, &ranks, origin),
                     .place = place,
                     .advice = mt_inquiry_print(
                         inquiry,
                         "Move work from %s to the others. Faster MPI calls would not help.",
                         ranks.heavy.cut ? "those ranks" : mt_inquiry_ranks(inquiry, &ranks.heavy)),
                     .gain_ns = (int64_t)gain_ns,
                     .rank = busiest->rank});
}

static double chained_share(const mt_job *job)
{
    double all_ns = 0, chained_ns = 0;
    MT_EACH (origin, &job->timeline.origins) {
        all_ns += (double)origin_ns(origin);
        chained_ns += (double)origin->chained_ns;
    }
    return all_ns > 0 ? chained_ns / all_ns : 0;
}

void mt_find_serial_chain(mt_inquiry *inquiry)
{
    const mt_job *job = inquiry->job;
    double ideal_ns = job->info.transfer_efficiency * inquiry->run_ns;
    double gain_ns = ideal_ns - (double)inquiry->busiest->rank->compute_ns, noise_ns = 0;
    /* Ranks that other processes hold up in turn look like a chain, but are none. */
    MT_EACH (load, &inquiry->loads)
        noise_ns = fmax(noise_ns, 2 * mt_load_stolen_ns(load));
    const mt_origin_row *origin = worst_origin(job, MT_ABSENT);
    if (!origin || !mt_inquiry_matters(inquiry, gain_ns - noise_ns, LEAST_SHARE))
        return;

    double chained = chained_share(job);
    const char *evidence = mt_inquiry_print(
        inquiry,
        "No rank computes for more than %s, yet on an ideal network the run would take %s.",
        mt_words_ns((double)inquiry->busiest->rank->compute_ns).text, mt_words_ns(ideal_ns).text);
    if (chained >= 0.1)
        evidence =
            mt_inquiry_print(inquiry, "%s %s of the waiting is for a rank that itself waited.",
                             evidence, mt_words_percent(chained).text);
    mt_inquiry_add(
        inquiry,
        (mt_finding){.kind = "serial_chain",
                     .headline = "Ranks take turns instead of working at the same time.",
                     .evidence = evidence,
                     .place = describe_stretch(inquiry, origin),
                     .advice = "Send before computing, pass work on in smaller pieces, or balance "
                               "each phase on its own.",
                     .gain_ns = (int64_t)gain_ns,
                     .rank = origin->cause_rank});
}
