/* Many messages so small that each costs more than its bytes. */
#include "findings/losses/transfer.h"
#include "findings/stake.h"

static const mt_job_site *most_tiny_messages(const mt_job *job)
{
    const mt_job_site *most = NULL;
    MT_EACH (site, &job->sites)
        if (site->messages_sent > 0 && site->message_bytes / site->messages_sent < MT_TINY_BYTES &&
            (!most || site->messages_sent > most->messages_sent))
            most = site;
    return most;
}

static void find(mt_finding_context *context)
{
    mt_stake stake;
    if (!mt_stake_of(context, MT_CAUSE_TINY_MESSAGES, &stake))
        return;
    mt_stake_replay_balance(context, &stake, MT_WITHOUT_LATENCY);
    const mt_job *job = context->job;
    const mt_rank_account *chattiest = context->ledger.ranks.rows;
    MT_EACH (account, &context->ledger.ranks)
        if (account->metrics->messages > chattiest->metrics->messages)
            chattiest = account;
    mt_size_row tiny = mt_tiny_messages(job);
    double messages = (double)tiny.messages;
    const mt_job_site *site = most_tiny_messages(job);
    stake.rank = chattiest->rank->rank;
    stake.site = site ? (int32_t)(site - job->sites.rows) : stake.site;
    mt_stake_add(
        context, &stake,
        mt_finding_print(context, "Time goes to %s tiny messages, of %s on average.",
                         mt_words_count(messages).text,
                         mt_words_bytes((double)tiny.bytes / messages).text),
        mt_finding_print(
            context,
            "%s of all messages are under 1 KiB, where the cost is the latency of each, not its "
            "bytes. Rank %d sends or receives one every %s.",
            mt_words_percent(messages / (double)job->info.messages).text, stake.rank,
            mt_words_ns((double)chattiest->rank->wall_ns / (double)chattiest->metrics->messages)
                .text),
        "Gather what goes to one peer into one message, or use a collective.");
}

const mt_finding_kind mt_tiny_messages_finding = {.name = "tiny_messages", .find = find};
