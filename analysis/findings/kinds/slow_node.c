/* A node that takes longer for the same instructions. */
#include <math.h>

#include "findings/context.h"

#define LEAST_SHARE 0.10
#define EQUAL_WITHIN 0.05

typedef struct {
    double ranks, compute_ns, instructions;
} work;

static void add_work(work *sum, const mt_rank_metrics *metrics)
{
    sum->ranks++;
    sum->compute_ns += (double)metrics->rank->compute_ns;
    sum->instructions += (double)metrics->compute_instructions;
}

static void find(mt_finding_context *context)
{
    const mt_job_rank *busiest = context->busiest->rank;
    work here = {0}, others = {0};
    mt_rank_list ranks = {0};
    MT_EACH (metrics, &context->metrics) {
        if (metrics->compute_instructions <= 0)
            continue;
        add_work(metrics->rank->node == busiest->node ? &here : &others, metrics);
        if (metrics->rank->node == busiest->node)
            mt_rank_list_add(&ranks, metrics->rank->rank);
    }
    if (here.ranks == 0 || others.ranks == 0)
        return;
    double here_ns = here.compute_ns / here.ranks, others_ns = others.compute_ns / others.ranks;
    double instructions = here.instructions / here.ranks;
    double other_instructions = others.instructions / others.ranks;
    if (fabs(instructions / other_instructions - 1) > EQUAL_WITHIN ||
        !mt_finding_matters(context, here_ns - others_ns, LEAST_SHARE))
        return;
    context->slow_node_ns = here_ns - context->mean_compute_ns;
    const char *node = context->job->nodes.rows[busiest->node].name;
    mt_finding_add(
        context,
        (mt_finding){
            .headline = mt_finding_print(
                context, "Node %.200s is slow: the same work takes %s longer there.", node,
                mt_words_percent(here_ns / others_ns - 1).text),
            .evidence = mt_finding_print(
                context, "A rank there runs %s instructions in %s; elsewhere %s take %s.",
                mt_words_count(instructions).text, mt_words_ns(here_ns).text,
                mt_words_count(other_instructions).text, mt_words_ns(others_ns).text),
            .place = mt_finding_print(context, "node %.200s, %s", node,
                                      mt_finding_ranks(context, &ranks)),
            .advice = "Run without that node; have its clock rate, memory and other load checked.",
            .gain_ns = (int64_t)(here_ns - others_ns),
            .rank = busiest->rank});
}

const mt_finding_kind mt_slow_node_finding = {.name = "slow_node", .find = find};
