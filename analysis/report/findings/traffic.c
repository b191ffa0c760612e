/* Findings about how MPI is called: tiny messages and busy polling. */
#include <math.h>

#include "report/findings/inquiry.h"

#define LEAST_SHARE 0.05
#define MOST_NS_PER_TINY_MESSAGE 20e3

enum { TINY_BYTES = 1024, MANY_MESSAGES = 5000, MANY_POLLS = 1000 };

static const mt_job_site *most_tiny_messages(const mt_job *job)
{
    const mt_job_site *most = NULL;
    MT_EACH (site, &job->sites)
        if (site->messages_sent > 0 && site->message_bytes / site->messages_sent < TINY_BYTES &&
            (!most || site->messages_sent > most->messages_sent))
            most = site;
    return most;
}

static const char *describe_site(mt_inquiry *inquiry, const mt_job_site *site, int64_t count)
{
    const mt_job *job = inquiry->job;
    return mt_inquiry_print(inquiry, "%s, with %s of them",
                            mt_words_site(job, (int32_t)(site - job->sites.rows)).text,
                            mt_words_count((double)count).text);
}

void mt_find_tiny_messages(mt_inquiry *inquiry)
{
    const mt_job *job = inquiry->job;
    double messages = 0, bytes = 0;
    MT_EACH (size, &job->sizes)
        if (size->min_bytes < TINY_BYTES) {
            messages += (double)size->messages;
            bytes += (double)size->bytes;
        }
    const mt_load *chattiest = inquiry->loads.rows;
    MT_EACH (load, &inquiry->loads)
        if (load->messages > chattiest->messages)
            chattiest = load;
    double share = messages / fmax((double)job->info.messages, 1);
    double own = (double)chattiest->messages * share;

    /* Without a replay, all that the busiest rank spends in MPI is at stake. */
    double efficiency = fmax(job->info.transfer_efficiency, job->info.communication_efficiency);
    double gain_ns =
        fmin((1 - efficiency) * inquiry->run_ns * share, own * MOST_NS_PER_TINY_MESSAGE);
    if (own < MANY_MESSAGES || share < 0.5 ||
        !mt_inquiry_matters(inquiry, gain_ns, 2 * LEAST_SHARE))
        return;
    const mt_job_site *site = most_tiny_messages(job);
    mt_inquiry_add(
        inquiry,
        (mt_finding){
            .kind = "tiny_messages",
            .headline = mt_inquiry_print(
                inquiry, "Time goes to %s tiny messages, of %s on average.",
                mt_words_count(messages).text, mt_words_bytes(bytes / messages).text),
            .evidence = mt_inquiry_print(
                inquiry,
                "%s of all messages are under 1 KiB, where the cost is per message, not per byte. "
                "Rank %d sends or receives one every %s.",
                mt_words_percent(share).text, chattiest->rank->rank,
                mt_words_ns((double)chattiest->rank->wall_ns / (double)chattiest->messages).text),
            .place = site ? describe_site(inquiry, site, site->messages_sent) : "",
            .advice = "Gather what goes to one peer into one message, or use a collective.",
            .gain_ns = (int64_t)gain_ns,
            .rank = chattiest->rank->rank});
}

void mt_find_busy_polling(mt_inquiry *inquiry)
{
    const mt_job *job = inquiry->job;
    const mt_job_rank *worst = inquiry->loads.rows->rank;
    double mean_ns = 0, polls = 0;
    MT_EACH (load, &inquiry->loads) {
        mean_ns += (double)load->rank->poll_ns / (double)inquiry->loads.count;
        polls += (double)load->rank->polls;
        if (load->rank->poll_ns > worst->poll_ns)
            worst = load->rank;
    }
    if (worst->polls < MANY_POLLS || !mt_inquiry_matters(inquiry, mean_ns, LEAST_SHARE))
        return;
    mt_rank_list ranks = {0};
    MT_EACH (load, &inquiry->loads)
        if (load->rank->poll_ns >= worst->poll_ns / 2)
            mt_rank_list_add(&ranks, load->rank->rank);
    const mt_job_site *most = NULL;
    MT_EACH (site, &job->sites)
        if (!most || site->poll_ns > most->poll_ns)
            most = site;
    mt_inquiry_add(
        inquiry,
        (mt_finding){
            .kind = "busy_polling",
            .headline = mt_inquiry_print(inquiry, "%s poll%s busily: %s calls find nothing.",
                                         mt_inquiry_ranks(inquiry, &ranks),
                                         ranks.count == 1 ? "s" : "", mt_words_count(polls).text),
            .evidence = mt_inquiry_print(
                inquiry,
                "Rank %d spends %s, %s of its time, in fruitless polls. The time between them "
                "is compute in the tables.",
                worst->rank, mt_words_ns((double)worst->poll_ns).text,
                mt_words_percent((double)worst->poll_ns / (double)worst->wall_ns).text),
            .place = most ? describe_site(inquiry, most, most->polls) : "",
            .advice = "Do more work between polls; with none to do, call MPI_Wait or MPI_Probe.",
            .gain_ns = (int64_t)fmin(mean_ns, inquiry->run_ns),
            .rank = worst->rank});
}
