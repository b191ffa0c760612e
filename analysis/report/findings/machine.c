/* Findings about the machine: a slow node, ranks on one core, and interconnect errors. */
#include <math.h>
#include <string.h>

#include "report/findings/inquiry.h"

#define LEAST_SHARE 0.10
#define EQUAL_WITHIN 0.05

typedef struct {
    double ranks, compute_ns, instructions;
} work;

static void add_work(work *sum, const mt_load *load)
{
    sum->ranks++;
    sum->compute_ns += (double)load->rank->compute_ns;
    sum->instructions += (double)load->compute_instructions;
}

void mt_find_slow_node(mt_inquiry *inquiry)
{
    const mt_job_rank *busiest = inquiry->busiest->rank;
    work here = {0}, others = {0};
    mt_rank_list ranks = {0};
    MT_EACH (load, &inquiry->loads) {
        if (load->compute_instructions <= 0)
            continue;
        add_work(load->rank->node == busiest->node ? &here : &others, load);
        if (load->rank->node == busiest->node)
            mt_rank_list_add(&ranks, load->rank->rank);
    }
    if (here.ranks == 0 || others.ranks == 0)
        return;
    double here_ns = here.compute_ns / here.ranks, others_ns = others.compute_ns / others.ranks;
    double instructions = here.instructions / here.ranks;
    double other_instructions = others.instructions / others.ranks;
    if (fabs(instructions / other_instructions - 1) > EQUAL_WITHIN ||
        !mt_inquiry_matters(inquiry, here_ns - others_ns, LEAST_SHARE))
        return;
    inquiry->explained_ns = here_ns - inquiry->mean_compute_ns;
    const char *node = inquiry->job->nodes.rows[busiest->node].name;
    mt_inquiry_add(
        inquiry,
        (mt_finding){
            .kind = "slow_node",
            .headline = mt_inquiry_print(
                inquiry, "Node %.200s is slow: the same work takes %s longer there.", node,
                mt_words_percent(here_ns / others_ns - 1).text),
            .evidence = mt_inquiry_print(
                inquiry, "A rank there runs %s instructions in %s; elsewhere %s take %s.",
                mt_words_count(instructions).text, mt_words_ns(here_ns).text,
                mt_words_count(other_instructions).text, mt_words_ns(others_ns).text),
            .place = mt_inquiry_print(inquiry, "node %.200s, %s", node,
                                      mt_inquiry_ranks(inquiry, &ranks)),
            .advice = "Run without that node; have its clock rate, memory and other load checked.",
            .gain_ns = (int64_t)(here_ns - others_ns),
            .rank = busiest->rank});
}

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

static int compare_cpus(const mt_load *a, const mt_load *b)
{
    return a->rank->node != b->rank->node ? MT_ORDER(a->rank->node, b->rank->node)
                                          : strcmp(a->rank->cpus, b->rank->cpus);
}

static int by_cpus_and_rank(const void *first, const void *second)
{
    const mt_load *a = first, *b = second;
    int order = compare_cpus(a, b);
    return order ? order : MT_ORDER(a->rank->rank, b->rank->rank);
}

/* Ranks of one node that may run on the same CPUs. */
typedef struct {
    mt_rank_list ranks;
    long cpus;
    const mt_load *worst;
    double lost_ns; /* by that rank */
} crowd;

/* Raises *relieved_ns to the longest that one of them would compute with a CPU of its own. */
static crowd judge_crowd(const mt_load *first, const mt_load *end, double *relieved_ns)
{
    crowd found = {.cpus = count_cpus(first->rank->cpus), .worst = first};
    double most_lost = found.cpus ? fmax(1 - (double)found.cpus / (double)(end - first), 0) : 0;
    double cpu_ns = 0;
    for (const mt_load *load = first; load < end; load++)
        cpu_ns += (double)MAX(load->cpu_ns, 0);
    for (const mt_load *load = first; load < end; load++) {
        double lost_ns = most_lost * (double)load->rank->compute_ns;
        /* Its fellows cannot have taken more than they ran; the rest went to other programs. */
        if (lost_ns > 0 && load->compute_cpu_ns >= 0)
            lost_ns = fmin(fmin(lost_ns, mt_load_stolen_ns(load)),
                           (cpu_ns - (double)load->cpu_ns) / (double)found.cpus);
        *relieved_ns = fmax(*relieved_ns, (double)load->rank->compute_ns - lost_ns);
        mt_rank_list_add(&found.ranks, load->rank->rank);
        if (lost_ns > found.lost_ns) {
            found.lost_ns = lost_ns;
            found.worst = load;
        }
    }
    return found;
}

static void add_crowd(mt_inquiry *inquiry, const crowd *found, double gain_ns)
{
    const mt_job_rank *rank = found->worst->rank;
    const char *evidence = mt_inquiry_print(inquiry, "They may all run only on CPU%s %.100s.",
                                            mt_words_plural(found->cpus), rank->cpus);
    if (found->worst->compute_cpu_ns >= 0)
        evidence = mt_inquiry_print(
            inquiry, "%s Rank %d runs for only %s of its %s of compute, and is preempted %s times.",
            evidence, rank->rank, mt_words_ns((double)found->worst->compute_cpu_ns).text,
            mt_words_ns((double)rank->compute_ns).text,
            mt_words_count((double)rank->preemptions).text);
    mt_inquiry_add(
        inquiry,
        (mt_finding){
            .kind = "shared_core",
            .headline = mt_inquiry_print(inquiry, "%s share %ld core%s.",
                                         mt_inquiry_ranks(inquiry, &found->ranks), found->cpus,
                                         mt_words_plural(found->cpus)),
            .evidence = evidence,
            .place =
                mt_inquiry_print(inquiry, "node %.200s", inquiry->job->nodes.rows[rank->node].name),
            .advice =
                "Start no more ranks than cores, and bind each to its own (mpirun --bind-to core).",
            .gain_ns = (int64_t)gain_ns,
            .rank = rank->rank});
}

void mt_find_shared_core(mt_inquiry *inquiry)
{
    size_t count = inquiry->loads.count;
    mt_load *loads = malloc(count * sizeof *loads);
    if (!loads) {
        inquiry->short_of_memory = true;
        return;
    }
    memcpy(loads, inquiry->loads.rows, count * sizeof *loads);
    qsort(loads, count, sizeof *loads, by_cpus_and_rank);
    crowd worst = {0};
    double relieved_ns = 0;
    for (const mt_load *first = loads, *end = loads; first < loads + count; first = end) {
        while (end < loads + count && compare_cpus(first, end) == 0)
            end++;
        crowd found = judge_crowd(first, end, &relieved_ns);
        if (found.lost_ns > worst.lost_ns)
            worst = found;
    }
    double gain_ns = (double)inquiry->busiest->rank->compute_ns - relieved_ns;
    if (worst.worst && mt_inquiry_matters(inquiry, gain_ns, LEAST_SHARE))
        add_crowd(inquiry, &worst, gain_ns);
    free(loads);
}

void mt_find_interconnect_errors(mt_inquiry *inquiry)
{
    const mt_job *job = inquiry->job;
    const mt_job_network *worst = NULL, *latest = NULL;
    int64_t counters = 0, nodes = 0;
    MT_EACH (counter, &job->network) {
        if (counter->total <= 0 || !(job->events.rows[counter->event].flags & MT_EVENT_ERROR))
            continue;
        counters++;
        nodes += !latest || latest->node != counter->node;
        latest = counter;
        if (!worst || counter->total > worst->total)
            worst = counter;
    }
    if (!worst)
        return;
    const char *node = job->nodes.rows[worst->node].name;
    const char *more =
        counters == 1
            ? ""
            : mt_inquiry_print(inquiry, ", the most of %ld counters that rose", (long)counters);
    mt_inquiry_add(
        inquiry,
        (mt_finding){
            .kind = "interconnect_errors",
            .headline =
                nodes == 1
                    ? mt_inquiry_print(inquiry, "The interconnect had errors on node %.200s.", node)
                    : mt_inquiry_print(inquiry, "The interconnect had errors on %ld nodes.",
                                       (long)nodes),
            .evidence = mt_inquiry_print(
                inquiry, "%.200s rose by %s%s. It counts the whole node, other jobs included.",
                job->events.rows[worst->event].name, mt_words_count((double)worst->total).text,
                more),
            .place = mt_inquiry_print(inquiry, "node %.200s", node),
            .advice = "Have that node's cable, adapter and switch port checked; run without it "
                      "meanwhile.",
            .gain_ns = MT_ABSENT,
            .rank = MT_ABSENT});
}
