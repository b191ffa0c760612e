/* Many messages so small that each costs more than its bytes. */
#include <math.h>

#include "findings/context.h"

#define LEAST_SHARE 0.10
#define MOST_NS_PER_TINY_MESSAGE 20e3

enum { TINY_BYTES = 1024, MANY_MESSAGES = 5000 };

static const mt_job_site *most_tiny_messages(const mt_job *job)
{
    const mt_job_site *most = NULL;
    MT_EACH (site, &job->sites)
        if (site->messages_sent > 0 && site->message_bytes / site->messages_sent < TINY_BYTES &&
            (!most || site->messages_sent > most->messages_sent))
            most = site;
    return most;
}

static void find(mt_finding_context *context)
{
    const mt_job *job = context->job;
    double messages = 0, bytes = 0;
    MT_EACH (size, &job->sizes)
        if (size->min_bytes < TINY_BYTES) {
            messages += (double)size->messages;
            bytes += (double)size->bytes;
        }
    const mt_rank_metrics *chattiest = context->metrics.rows;
    MT_EACH (metrics, &context->metrics)
        if (metrics->messages > chattiest->messages)
            chattiest = metrics;
    double share = messages / fmax((double)job->info.messages, 1);
    double own = (double)chattiest->messages * share;
    double gain_ns = fmin(context->transfer_ns * share, own * MOST_NS_PER_TINY_MESSAGE);
    if (own < MANY_MESSAGES || share < 0.5 || context->findings->is_preempted_in_mpi ||
        !mt_finding_matters(context, gain_ns, LEAST_SHARE))
        return;
    const mt_job_site *site = most_tiny_messages(job);
    mt_finding_add(
        context,
        (mt_finding){
            .headline = mt_finding_print(
                context, "Time goes to %s tiny messages, of %s on average.",
                mt_words_count(messages).text, mt_words_bytes(bytes / messages).text),
            .evidence = mt_finding_print(
                context,
                "%s of all messages are under 1 KiB, where the cost is per message, not per byte. "
                "Rank %d sends or receives one every %s.",
                mt_words_percent(share).text, chattiest->rank->rank,
                mt_words_ns((double)chattiest->rank->wall_ns / (double)chattiest->messages).text),
            .place = mt_finding_site(context, site, site ? site->messages_sent : 0),
            .advice = "Gather what goes to one peer into one message, or use a collective.",
            .gain_ns = (int64_t)gain_ns,
            .rank = chattiest->rank->rank});
}

const mt_finding_kind mt_tiny_messages_finding = {.name = "tiny_messages", .find = find};
