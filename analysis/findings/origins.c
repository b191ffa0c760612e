#include "findings/origins.h"

#define FAIR_PART 0.1
#define LEAST_SHARE 0.10

const mt_origin_row *mt_origin_worst(const mt_job *job, int32_t rank, double loss_ns)
{
    const mt_origin_row *worst = NULL;
    double sum_ns = 0;
    MT_EACH (origin, &job->timeline.origins) {
        if (origin->kind == MT_WAIT_UNFINISHED ||
            (rank == MT_ABSENT ? origin->cause_rank < 0 : origin->cause_rank != rank))
            continue;
        worst = worst ? worst : origin;
        sum_ns += (double)origin->direct_ns + (double)origin->chained_ns;
    }
    return sum_ns >= FAIR_PART * loss_ns ? worst : NULL;
}

const char *mt_origin_describe(mt_finding_context *context, const mt_origin_row *origin)
{
    if (!origin)
        return "";
    const mt_job *job = context->job;
    const char *region = origin->region < 0
                             ? ""
                             : mt_finding_print(context, " in region '%.200s'",
                                                job->regions.rows[origin->region].name);
    const char *calls = "";
    mt_phrase before = mt_words_site(job, origin->site_before);
    mt_phrase after = mt_words_site(job, origin->site_after);
    if (*after.text && origin->site_before == origin->site_after)
        calls = mt_finding_print(context, " between its calls of %s", after.text);
    else if (*before.text && *after.text)
        calls = mt_finding_print(context, " between %s and %s", before.text, after.text);
    else if (*before.text || *after.text)
        calls = mt_finding_print(context, " %s %s%s", *after.text ? "before" : "after", before.text,
                                 after.text);
    const char *meanwhile = origin->kind == MT_WAIT_LOCK ? ", while it holds a window's lock"
                            : origin->kind == MT_WAIT_LATE_TARGET
                                ? ", while one-sided calls to it make no progress"
                                : "";
    return mt_finding_print(context, "rank %d's work%s%s%s", origin->cause_rank, region, calls,
                            meanwhile);
}

const char *mt_origin_advice(const mt_origin_row *origin, const char *otherwise)
{
    if (origin && origin->kind == MT_WAIT_LOCK)
        return "Compute outside the lock, or take it as MPI_LOCK_SHARED and update with atomic "
               "calls such as MPI_Accumulate.";
    if (origin && origin->kind == MT_WAIT_LATE_TARGET)
        return "Let the target call MPI now and then (MPI_Iprobe will do), turn on the library's "
               "asynchronous progress, or make the window with MPI_Win_allocate.";
    return otherwise;
}

typedef struct {
    mt_rank_list ranks;
    double sum_ns, most_ns; /* of all of them, and of one */
} waiters;

static waiters find_waiters(const mt_job *job, mt_wait_kind kind)
{
    waiters found = {0};
    double own_ns = 0;
    MT_EACH (wait, &job->timeline.waits) {
        if (wait->kind != (int32_t)kind)
            continue;
        bool is_same_rank = found.ranks.count > 0 && found.ranks.last == wait->rank;
        own_ns = (is_same_rank ? own_ns : 0) + (double)wait->wait_ns;
        mt_rank_list_add(&found.ranks, wait->rank);
        found.sum_ns += (double)wait->wait_ns;
        found.most_ns = MAX(found.most_ns, own_ns);
    }
    return found;
}

void mt_origin_add_one_sided(mt_finding_context *context, mt_wait_kind kind,
                             const char *(*what_for)(mt_finding_context *, int32_t cause_rank))
{
    const mt_job *job = context->job;
    waiters all = find_waiters(job, kind);
    const mt_origin_row *worst = NULL;
    MT_EACH (origin, &job->timeline.origins)
        if (!worst && origin->kind == (int32_t)kind && origin->cause_rank >= 0)
            worst = origin;
    /* The run cannot get shorter than the longest compute time. */
    double gain_ns = MIN(all.most_ns, context->run_ns - (double)context->busiest->rank->compute_ns);
    if (!worst || !mt_finding_matters(context, gain_ns, LEAST_SHARE))
        return;
    context->one_sided_ns += gain_ns;
    mt_phrase site = mt_words_site(job, worst->waiting_site);
    mt_finding_add(
        context,
        (mt_finding){.headline = mt_finding_print(
                         context, "%s wait%s %s.", mt_finding_ranks(context, &all.ranks),
                         all.ranks.count == 1 ? "s" : "", what_for(context, worst->cause_rank)),
                     .evidence = mt_finding_print(context, "That takes %s in all%s%s.",
                                                  mt_words_ns(all.sum_ns).text,
                                                  *site.text ? ", longest at " : "", site.text),
                     .place = mt_origin_describe(context, worst),
                     .advice = mt_origin_advice(worst, ""),
                     .gain_ns = (int64_t)gain_ns,
                     .rank = worst->cause_rank});
}
