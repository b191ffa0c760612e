#include "timeline/scan/ending.h"

#include <string.h>

#include "base/rows.h"
#include "timeline/waits/unfinished.h"

static int32_t finalize_site(const mt_profile *profile)
{
    int32_t site = -1;
    for (size_t i = 0; i < profile->sites.count; i++)
        if (strcmp(profile->sites.rows[i].function, "MPI_Finalize") == 0)
            site = (int32_t)i;
    return site;
}

/* Of a call that was no fruitless poll. */
static int64_t last_return_ns(const mt_calls *calls)
{
    int64_t last_ns = calls->facts->start_ns;
    for (size_t i = 0; i < calls->profile->threads.count; i++) {
        const mt_calling_thread *thread = &calls->threads[i];
        last_ns = MAX(last_ns, thread->polled ? thread->polls_start_ns : thread->end_ns);
    }
    return MIN(last_ns, calls->facts->end_ns);
}

/* Time in which another thread's calls came and went is no part of it. */
static mt_unfinished_call measure(const mt_calls *calls, const mt_pending_row *pending)
{
    const mt_rank_facts *facts = calls->facts;
    const mt_calling_thread *thread = &calls->threads[pending->thread];
    if (pending->polls == 0) {
        int64_t start_ns = MIN(MAX(pending->start_ns, calls->busy_until_ns), facts->end_ns);
        return (mt_unfinished_call){start_ns, facts->end_ns - start_ns, pending->site, false};
    }
    int64_t busy_ns = thread->polled ? thread->polls_busy_ns : 0;
    return (mt_unfinished_call){facts->last_return_ns,
                                MIN(busy_ns, facts->end_ns - facts->last_return_ns), pending->site,
                                false};
}

static bool awaits_others(const mt_profile *profile, const mt_pending_row *pending)
{
    return pending->kind != MT_OP_READ && pending->kind != MT_OP_WRITE &&
           strcmp(profile->sites.rows[pending->site].function, "MPI_Abort") != 0;
}

static void add_standing(const mt_calls *calls, mt_shuffle_writer *standings, uint32_t comm_id,
                         mt_standing_type type, int64_t value)
{
    const mt_comm_row *comm = mt_profile_comm(calls->profile, comm_id);
    if (comm ? (int64_t)comm->size + comm->remote_size > 1 : type == MT_STANDING_PEER)
        *mt_shuffle_add(standings, 0, mt_standing) =
            (mt_standing){comm ? (int64_t)comm->key : 0, calls->rank, type, value};
}

/* Of several threads, the one that was in its call for longest stands for the rank. */
static void find_unfinished(const mt_calls *calls, mt_shuffle_writer *standings)
{
    const mt_profile *profile = calls->profile;
    mt_unfinished_call *longest = &calls->facts->unfinished;
    int32_t thread = -1;
    MT_EACH (pending, &profile->pending) {
        mt_unfinished_call call = measure(calls, pending);
        if (call.inside_ns > longest->inside_ns) {
            *longest = call;
            thread = pending->thread;
        }
    }
    MT_EACH (pending, &profile->pending) {
        if (mt_op_is_collective(pending->kind) && pending->sequence < INT64_MAX)
            add_standing(calls, standings, pending->comm, MT_STANDING_MEMBER,
                         pending->sequence + 1);
        if (pending->thread != thread)
            continue;
        longest->awaits_others |= awaits_others(profile, pending);
        if (mt_op_is_collective(pending->kind))
            add_standing(calls, standings, pending->comm, MT_STANDING_COLLECTIVE,
                         pending->sequence);
        else if (pending->peer >= 0 && pending->peer != calls->rank)
            add_standing(calls, standings, pending->comm, MT_STANDING_PEER, pending->peer);
    }
}

static void add_memberships(const mt_calls *calls, mt_shuffle_writer *standings)
{
    MT_EACH (comm, &calls->profile->comms)
        add_standing(calls, standings, comm->id, MT_STANDING_MEMBER, 0);
    MT_EACH (last, &calls->profile->progress)
        add_standing(calls, standings, last->comm, MT_STANDING_MEMBER, mt_plus(last->sequence, 1));
}

/* The closing span is the call that never returned, if there is one. */
static void close_unfinalized(mt_calls *calls)
{
    int64_t start_ns = calls->facts->end_ns;
    int32_t site = -1;
    MT_EACH (pending, &calls->profile->pending) {
        if (pending->polls == 0 && pending->start_ns <= start_ns) {
            start_ns = MAX(pending->start_ns, calls->busy_until_ns);
            site = pending->site;
        }
    }
    mt_calls_close(calls, site, start_ns);
}

void mt_scan_ending(mt_calls *calls, mt_shuffle_writer *standings)
{
    const mt_profile *profile = calls->profile;
    mt_rank_facts *facts = calls->facts;
    facts->last_return_ns = last_return_ns(calls);
    add_memberships(calls, standings);
    if (!calls->ended || profile->info.timeline_end_ns >= 0) {
        int64_t stop_ns = calls->ended ? profile->info.timeline_end_ns : 0;
        facts->end_ns = MAX(MIN(stop_ns, facts->end_ns), calls->busy_until_ns);
        facts->finalized = false;
        mt_calls_close(calls, -1, facts->end_ns);
    } else if (facts->finalized) {
        mt_calls_close(calls, finalize_site(profile), facts->end_ns);
    } else {
        find_unfinished(calls, standings);
        close_unfinalized(calls);
    }
}
