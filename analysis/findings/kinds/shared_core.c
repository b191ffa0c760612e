/* More ranks than the cores that they may run on. */
#include <math.h>
#include <string.h>

#include "findings/context.h"

#define LEAST_SHARE 0.10
#define LONGEST_PREEMPTION_NS 20e6

/* Of a list such as "0-3,8". */
static long count_cpus(const char *list)
{
    long count = 0;
    for (char *end; *list; list = end + (*end == ',')) {
        long first = strtol(list, &end, 10), last = first;
        if (end == list)
            return 0;
        if (*end == '-')
            last = strtol(end + 1, &end, 10);
        if (first < 0 || last < first || last > INT32_MAX)
            return 0;
        count += last - first + 1;
    }
    return count;
}

static int compare_cpus(const mt_rank_metrics *a, const mt_rank_metrics *b)
{
    return a->rank->node != b->rank->node ? MT_ORDER(a->rank->node, b->rank->node)
                                          : strcmp(a->rank->cpus, b->rank->cpus);
}

static int by_cpus_and_rank(const void *first, const void *second)
{
    const mt_rank_metrics *a = first, *b = second;
    int order = compare_cpus(a, b);
    return order ? order : MT_ORDER(a->rank->rank, b->rank->rank);
}

/* How long a rank was off its CPU inside MPI against its will. Where its CPU time was not counted,
 * the share of its time in MPI that is expected stands in for that. */
static double preempted_in_mpi_ns(const mt_rank_metrics *metrics, double expected_share)
{
    const mt_job_rank *rank = metrics->rank;
    double off_ns =
        metrics->compute_cpu_ns < 0
            ? expected_share * (double)rank->mpi_ns
            : (double)rank->mpi_ns - (double)(metrics->cpu_ns - metrics->compute_cpu_ns);
    return fmax(fmin(off_ns, (double)rank->preemptions * LONGEST_PREEMPTION_NS), 0);
}

/* Ranks of one node that may run on the same CPUs. */
typedef struct {
    mt_rank_list ranks;
    long cpus;
    const mt_rank_metrics *worst;
    double lost_ns;        /* of that rank's compute */
    double mpi_ns, off_ns; /* in MPI and off their CPUs there, summed */
    bool waits_in_mpi;     /* for a core, as their number makes one expect */
} crowd;

/* Raises *relieved_ns to the longest that one of them would compute with a CPU of its own. */
static crowd judge_crowd(const mt_rank_metrics *first, const mt_rank_metrics *end,
                         double *relieved_ns)
{
    crowd found = {.cpus = count_cpus(first->rank->cpus), .worst = first};
    double most_lost = found.cpus ? fmax(1 - (double)found.cpus / (double)(end - first), 0) : 0;
    double cpu_ns = 0;
    for (const mt_rank_metrics *metrics = first; metrics < end; metrics++)
        cpu_ns += (double)MAX(metrics->cpu_ns, 0);
    for (const mt_rank_metrics *metrics = first; metrics < end; metrics++) {
        double lost_ns = most_lost * (double)metrics->rank->compute_ns;
        /* Its fellows cannot have taken more than they ran; the rest went to other programs. */
        if (lost_ns > 0 && metrics->compute_cpu_ns >= 0)
            lost_ns = fmin(fmin(lost_ns, mt_rank_metrics_stolen_ns(metrics)),
                           (cpu_ns - (double)metrics->cpu_ns) / (double)found.cpus);
        *relieved_ns = fmax(*relieved_ns, (double)metrics->rank->compute_ns - lost_ns);
        found.mpi_ns += (double)metrics->rank->mpi_ns;
        found.off_ns += preempted_in_mpi_ns(metrics, most_lost);
        mt_rank_list_add(&found.ranks, metrics->rank->rank);
        if (lost_ns > found.lost_ns) {
            found.lost_ns = lost_ns;
            found.worst = metrics;
        }
    }
    found.waits_in_mpi = most_lost > 0 && found.off_ns > most_lost * found.mpi_ns / 2;
    return found;
}

static void add_crowd(mt_finding_context *context, const crowd *found, double gain_ns, bool in_mpi)
{
    const mt_job_rank *rank = found->worst->rank;
    const char *evidence = mt_finding_print(context, "They may all run only on CPU%s %.100s.",
                                            mt_words_plural(found->cpus), rank->cpus);
    if (in_mpi)
        evidence = mt_finding_print(
            context,
            "%s Inside MPI they are off their CPUs for %s%s of the time, and a rank that spins "
            "there keeps the core from the one that it waits for.",
            evidence, found->worst->compute_cpu_ns < 0 ? "an estimated " : "",
            mt_words_percent(found->off_ns / found->mpi_ns).text);
    else if (found->worst->compute_cpu_ns >= 0)
        evidence = mt_finding_print(
            context, "%s Rank %d runs for only %s of its %s of compute, and is preempted %s times.",
            evidence, rank->rank, mt_words_ns((double)found->worst->compute_cpu_ns).text,
            mt_words_ns((double)rank->compute_ns).text,
            mt_words_count((double)rank->preemptions).text);
    mt_finding_add(
        context,
        (mt_finding){
            .headline = mt_finding_print(context, "%s share %ld core%s.",
                                         mt_finding_ranks(context, &found->ranks), found->cpus,
                                         mt_words_plural(found->cpus)),
            .evidence = evidence,
            .place =
                mt_finding_print(context, "node %.200s", context->job->nodes.rows[rank->node].name),
            .advice =
                "Start no more ranks than cores, and bind each to its own (mpirun --bind-to core).",
            .gain_ns = (int64_t)gain_ns,
            .rank = rank->rank});
}

/* Other programs can take the cores too. That is no finding, but it is no transfer either. */
static bool is_preempted_by_others(const mt_finding_context *context)
{
    double mean_ns = 0;
    MT_EACH (metrics, &context->metrics)
        mean_ns += preempted_in_mpi_ns(metrics, 0) / (double)context->metrics.count;
    return mean_ns > context->transfer_ns / 4;
}

static void judge_crowds(mt_finding_context *context, const mt_rank_metrics *sorted, size_t count)
{
    crowd in_compute = {0}, in_mpi = {0};
    double relieved_ns = 0;
    for (const mt_rank_metrics *first = sorted, *end = sorted; first < sorted + count;
         first = end) {
        while (end < sorted + count && compare_cpus(first, end) == 0)
            end++;
        crowd found = judge_crowd(first, end, &relieved_ns);
        if (found.lost_ns > in_compute.lost_ns)
            in_compute = found;
        if (found.waits_in_mpi && found.off_ns > in_mpi.off_ns)
            in_mpi = found;
    }
    double compute_ns =
        in_compute.worst ? (double)context->busiest->rank->compute_ns - relieved_ns : 0;
    bool loses_in_mpi = mt_finding_matters(context, context->transfer_ns, LEAST_SHARE);
    double mpi_ns =
        loses_in_mpi && in_mpi.off_ns > context->transfer_ns / 4 ? context->transfer_ns : 0;
    context->findings->shares_cores_in_mpi = mpi_ns > 0;
    context->findings->is_preempted_in_mpi =
        mpi_ns > 0 || (loses_in_mpi && is_preempted_by_others(context));
    const crowd *worst = mpi_ns > compute_ns ? &in_mpi : &in_compute;
    if (worst->worst && mt_finding_matters(context, compute_ns + mpi_ns, LEAST_SHARE))
        add_crowd(context, worst, compute_ns + mpi_ns, worst == &in_mpi);
}

static void find(mt_finding_context *context)
{
    size_t count = context->metrics.count;
    mt_rank_metrics *sorted = malloc(count * sizeof *sorted);
    if (!sorted) {
        context->short_of_memory = true;
        return;
    }
    memcpy(sorted, context->metrics.rows, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_cpus_and_rank);
    judge_crowds(context, sorted, count);
    free(sorted);
}

const mt_finding_kind mt_shared_core_finding = {.name = "shared_core", .find = find};
