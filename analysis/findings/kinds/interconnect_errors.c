/* Error counters of a node's interconnect that rose. */
#include "findings/context.h"

static void find(mt_finding_context *context)
{
    const mt_job *job = context->job;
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
            : mt_finding_print(context, ", the most of %ld counters that rose", (long)counters);
    mt_finding_add(
        context,
        mt_finding_of(

            nodes == 1
                ? mt_finding_print(context, "The interconnect had errors on node %.200s.", node)
                : mt_finding_print(context, "The interconnect had errors on %ld nodes.",
                                   (long)nodes),
            mt_finding_print(context,
                             "%.200s rose by %s%s. It counts the whole node, other jobs included.",
                             job->events.rows[worst->event].name,
                             mt_words_count((double)worst->total).text, more),
            mt_finding_print(context, "node %.200s", node),
            "Have that node's cable, adapter and switch port checked; run without it "
            "meanwhile."));
}

const mt_finding_kind mt_interconnect_errors_finding = {.name = "interconnect_errors",
                                                        .find = find};
