#include "trace/spool/summary.h"

#include <stdlib.h>

#include "base/rows.h"
#include "trace/spool/pending.h"
#include "trace/spool/stacks.h"

static int by_key(const void *a, const void *b)
{
    return MT_ORDER(((const mt_tally *)a)->key, ((const mt_tally *)b)->key);
}

static int by_peer(const void *a, const void *b)
{
    return MT_ORDER((uint32_t)((const mt_peer_row *)a)->peer,
                    (uint32_t)((const mt_peer_row *)b)->peer);
}

/* Makes sure that the table has the row, even if its definition was lost. */
#define NAMED(table, id, bound) ((id) >= 0 && (id) < (bound) && mt_array_at(&(table), (size_t)(id)))

static bool add_site(mt_spool *spool, const mt_tally *tally)
{
    int32_t id = mt_tally_owner(tally);
    if (!NAMED(spool->profile.sites, id, MT_MAX_SITES))
        return false;
    mt_site_row *site = &spool->profile.sites.rows[id];
    site->calls = (int64_t)tally->site.calls;
    site->duration_ns = mt_spool_span_ns(spool, tally->site.ticks);
    site->repeats = (int64_t)mt_totals_find(&spool->totals, MT_TALLY_REPEATS, id)->count;
    site->polls = (int64_t)tally->site.polls;
    site->poll_ns = mt_spool_span_ns(spool, tally->site.poll_ticks);
    site->bytes_sent = (int64_t)tally->site.bytes_sent;
    site->bytes_received = (int64_t)tally->site.bytes_received;
    site->messages_sent = (int64_t)tally->site.messages;
    site->message_bytes = (int64_t)tally->site.message_bytes;
    return true;
}

static bool add_counter(mt_spool *spool, const mt_tally *tally)
{
    mt_profile *profile = &spool->profile;
    int32_t thread = mt_tally_owner(tally), event = mt_tally_event(tally);
    if ((thread != MT_WHOLE_NODE && !NAMED(profile->threads, thread, spool->bounds.threads)) ||
        !NAMED(profile->events, event, spool->bounds.events))
        return false;
    bool is_gauge = profile->events.rows[event].flags & MT_EVENT_GAUGE;
    int64_t time = tally->counter.time;
    return MT_APPEND(&profile->counters, thread, event,
                     is_gauge ? tally->counter.highest : tally->counter.value,
                     tally->counter.in_mpi,
                     thread == MT_WHOLE_NODE ? time : mt_spool_time_ns(spool, (uint64_t)time),
                     (uint32_t)tally->counter.flags) == MT_OK;
}

static bool add_region(mt_spool *spool, const mt_tally *tally)
{
    int32_t id = mt_tally_owner(tally);
    if (!NAMED(spool->profile.regions, id, spool->bounds.regions))
        return false;
    mt_region_row *region = &spool->profile.regions.rows[id];
    region->calls = (int64_t)tally->region.calls;
    region->duration_ns = mt_spool_span_ns(spool, tally->region.ticks);
    region->mpi_ns = mt_spool_span_ns(spool, tally->region.mpi_ticks);
    return true;
}

/* A peer may have a tally of messages, one of one-sided operations, or both. */
static bool add_peer(mt_spool *spool, const mt_tally *tally)
{
    int32_t owner = mt_tally_owner(tally);
    const mt_tally *two = mt_totals_find(&spool->totals, MT_TALLY_PEER, owner);
    const mt_tally *one = mt_totals_find(&spool->totals, MT_TALLY_ONE_SIDED, owner);
    bool is_old = spool->header.version == 1; /* its folded totals lack them */
    if (!two->traffic.messages_sent && !two->traffic.messages_received && (is_old || !one->key))
        return true;
    if (mt_tally_kind_of(tally) == MT_TALLY_ONE_SIDED && two->key)
        return true;
    return owner >= MT_PEER_FOREIGN && owner < spool->bounds.ranks &&
           MT_APPEND(&spool->profile.peers, owner, (int64_t)two->traffic.messages_sent,
                     (int64_t)two->traffic.bytes_sent, (int64_t)two->traffic.messages_received,
                     (int64_t)two->traffic.bytes_received,
                     is_old ? -1 : (int64_t)one->traffic.messages_sent,
                     is_old ? -1 : (int64_t)one->traffic.bytes_sent,
                     is_old ? -1 : (int64_t)one->traffic.messages_received,
                     is_old ? -1 : (int64_t)one->traffic.bytes_received) == MT_OK;
}

static bool add_size(mt_spool *spool, const mt_tally *tally)
{
    int32_t bits = mt_tally_owner(tally);
    return !tally->traffic.messages_sent ||
           (bits >= 0 && bits < 64 &&
            MT_APPEND(&spool->profile.sizes, (int64_t)(UINT64_C(1) << bits >> 1),
                      (int64_t)tally->traffic.messages_sent,
                      (int64_t)tally->traffic.bytes_sent) == MT_OK);
}

static bool add_tally(mt_spool *spool, const mt_tally *tally)
{
    mt_profile *profile = &spool->profile;
    int32_t owner = mt_tally_owner(tally), event = mt_tally_event(tally);
    switch (mt_tally_kind_of(tally)) {
    case MT_TALLY_SITE:
        return add_site(spool, tally);
    case MT_TALLY_PEER:
    case MT_TALLY_ONE_SIDED:
        return add_peer(spool, tally);
    case MT_TALLY_SIZE:
        return add_size(spool, tally);
    case MT_TALLY_COUNTER:
        return add_counter(spool, tally);
    case MT_TALLY_SITE_COUNT:
        return NAMED(profile->sites, owner, MT_MAX_SITES) &&
               NAMED(profile->events, event, spool->bounds.events) &&
               MT_APPEND(&profile->site_counters, owner, event, (int64_t)tally->count) == MT_OK;
    case MT_TALLY_REGION:
        return add_region(spool, tally);
    case MT_TALLY_REGION_COUNT:
        return NAMED(profile->regions, owner, spool->bounds.regions) &&
               NAMED(profile->events, event, spool->bounds.events) &&
               MT_APPEND(&profile->region_counters, owner, event, (int64_t)tally->count) == MT_OK;
    case MT_TALLY_PROGRESS:
        return mt_spool_known_comm(spool, (uint32_t)owner) &&
               tally->progress.site < profile->sites.count &&
               MT_APPEND(&profile->progress, (uint32_t)owner, (int32_t)tally->progress.site,
                         (int64_t)(tally->progress.posted - 1)) == MT_OK;
    case MT_TALLY_THREAD:
        return NAMED(profile->threads, owner, spool->bounds.threads) &&
               (!tally->thread.end ||
                (tally->thread.site < profile->sites.count &&
                 MT_APPEND(&profile->last_calls, owner, (int32_t)tally->thread.site,
                           mt_spool_time_ns(spool, tally->thread.end)) == MT_OK));
    default:
        return true;
    }
}

static mt_status add_tallies(mt_spool *spool)
{
    mt_tally *sorted = calloc(spool->totals.tallies.count + 1, sizeof *sorted);
    if (!sorted)
        return mt_fail_memory();
    size_t count = 0;
    MT_HASH_EACH (tally, &spool->totals.tallies)
        sorted[count++] = *tally;
    qsort(sorted, count, sizeof *sorted, by_key);
    for (size_t i = 0; i < count; i++)
        if (!add_tally(spool, &sorted[i]))
            mt_spool_damage(spool, "the spool's totals are damaged");
    free(sorted);
    MT_SORT(&spool->profile.peers, by_peer);
    return MT_OK;
}

static void fill(mt_spool *spool, const char **text, const char *stand_in)
{
    if (*text)
        return;
    *text = stand_in;
    if (*stand_in && !spool->running)
        mt_spool_damage(spool, "the name of a call site, event or region is missing");
}

static void fill_lost_definitions(mt_spool *spool)
{
    mt_profile *profile = &spool->profile;
    mt_rank_info *info = &profile->info;
    const char **texts[] = {&info->host,         &info->command,     &info->mpi_library,
                            &info->tool_version, &info->job_id,      &info->environment,
                            &info->cpus,         &info->allowed_cpus};
    for (size_t i = 0; i < MT_COUNT(texts); i++)
        fill(spool, texts[i], "");
    for (size_t i = 0; i < profile->sites.count; i++) {
        fill(spool, &profile->sites.rows[i].function, "unknown");
        fill(spool, &profile->sites.rows[i].module, "");
        fill(spool, &profile->sites.rows[i].build_id, "");
    }
    for (size_t i = 0; i < profile->events.count; i++) {
        fill(spool, &profile->events.rows[i].name, "unknown");
        fill(spool, &profile->events.rows[i].unit, "");
        fill(spool, &profile->events.rows[i].absent, "");
    }
    MT_EACH (module, &profile->modules) {
        fill(spool, &module->path, "");
        fill(spool, &module->build_id, "");
    }
    for (size_t i = 0; i < profile->regions.count; i++)
        fill(spool, &profile->regions.rows[i].name, "unknown");
    MT_EACH (thread, &profile->threads) {
        fill(spool, &thread->name, "");
        fill(spool, &thread->cpus, "");
        thread->mpi_preempted_ns = -1;
    }
    for (size_t i = 0; i < profile->comms.count; i++) {
        profile->comms.rows[i].id = (uint32_t)i + 1;
        fill(spool, &profile->comms.rows[i].name, "");
    }
}

/* Completed calls on the timeline and after it, and the unfinished ones. */
static uint64_t mpi_ticks(const mt_spool *spool, uint64_t end)
{
    const mt_spool_header *header = &spool->header;
    uint64_t ticks = spool->union_ticks, stuck_since = end, overlap = 0;
    MT_HASH_EACH (tally, &spool->totals.tallies)
        if (mt_tally_kind_of(tally) == MT_TALLY_THREAD)
            ticks += tally->thread.late_mpi_ticks;
    if (mt_checked_get(&header->union_since)) {
        uint64_t open = mt_checked_get(&header->inside) ? end : 0;
        return ticks + ((mt_checked_get(&header->union_ticks) + open) << 8 >> 8);
    }
    for (size_t i = 0; i < spool->lanes.count && !mt_spool_ends_paused(spool); i++) {
        const mt_lane *lane = &spool->lanes.rows[i];
        if (mt_spool_is_in_call(spool, lane) && lane->live->call_start < stuck_since) {
            stuck_since = lane->live->call_start;
            overlap = spool->union_ticks - lane->union_at_start;
        }
    }
    return ticks + (end - stuck_since) - overlap;
}

static int64_t take_ns(const mt_spool *spool, uint64_t ticks, int64_t *left_ns)
{
    int64_t ns = mt_spool_span_ns(spool, ticks);
    ns = ns < *left_ns ? ns : *left_ns;
    *left_ns -= ns;
    return ns;
}

/* Threads that are at work together delay the rank by no more than the most delayed of them.
 * Those that follow one another share a slot. Format 1's figure was the sum. */
static uint64_t tool_ticks(const mt_spool *spool)
{
    uint64_t ticks = 0;
    MT_EACH (lane, &spool->lanes)
        ticks =
            spool->header.version == 1 ? ticks + lane->tool_ticks : MAX(ticks, lane->tool_ticks);
    return ticks;
}

static void set_times(mt_spool *spool)
{
    const mt_spool_header *header = &spool->header;
    mt_rank_info *info = &spool->profile.info;
    uint64_t start = mt_checked_get(&header->start), end = mt_spool_wall_end(spool);
    info->launch_epoch_ns = header->first.epoch_ns;
    info->epoch_offset_ns = header->first.epoch_ns - header->first.node_ns;
    info->start_ns = mt_spool_time_ns(spool, start && start < end ? start : end);
    info->end_ns = mt_spool_time_ns(spool, end);
    info->seen_ns = mt_spool_time_ns(spool, MAX(spool->latest, end));
    int64_t left_ns = info->end_ns - info->start_ns;
    info->mpi_ns = take_ns(spool, mpi_ticks(spool, end), &left_ns);
    info->paused_ns =
        take_ns(spool, mt_paused_ticks(mt_checked_get(&header->pauses), end), &left_ns);
    info->tool_ns = take_ns(spool, tool_ticks(spool), &left_ns);
    info->call_cost_ns = mt_spool_span_ns(spool, header->call_cost_ticks);
    /* A call costs about three readings of the clock, of which one lies between its two stamps. */
    info->call_cost_outside_ns = header->version == 1 ? -1 : info->call_cost_ns * 2 / 3;
}

static void set_ending(mt_spool *spool)
{
    const mt_spool_header *header = &spool->header;
    mt_rank_info *info = &spool->profile.info;
    int64_t died_ns = (int64_t)mt_checked_get(&header->died_ns);
    info->ending = (int32_t)mt_checked_get(&header->ending);
    if (info->ending == MT_ENDING_RUNNING && !spool->running)
        info->ending = MT_ENDING_UNKNOWN;
    info->end_signal = (int32_t)mt_checked_get(&header->end_signal);
    info->exit_status = (int32_t)mt_checked_get(&header->exit_status);
    info->died_ns = died_ns ? header->first.node_ns + died_ns : 0;
    info->end_cpu = (int32_t)(mt_checked_get(&header->end_cpu) - 1);
    info->preemptions = (int64_t)mt_checked_get(&header->preemptions) - 1;
}

/* Some have passed the recorder by, so their numbers no longer agree with other ranks'. */
static void forget_collectives(mt_profile *profile)
{
    profile->progress.count = 0;
    MT_EACH (call, &profile->pending)
        if (call->kind >= MT_OP_BARRIER && call->kind <= MT_OP_MANAGE)
            call->kind = MT_OP_NONE;
}

mt_status mt_spool_summarize(mt_spool *spool)
{
    const mt_spool_header *header = &spool->header;
    mt_rank_info *info = &spool->profile.info;
    MT_TRY(mt_spool_list_pending(spool));
    MT_TRY(add_tallies(spool));
    if (mt_spool_has_rested(spool))
        forget_collectives(&spool->profile);
    /* A table with storage, though without rows, says that it was measured. */
    if (header->version > 1 && !mt_array_reserve(&spool->profile.neighbors, 0))
        return mt_fail_memory();
    fill_lost_definitions(spool);
    set_times(spool);
    set_ending(spool);
    info->rank = header->rank;
    info->world_size = header->world_size;
    info->pid = header->pid;
    info->interval_ns = header->interval_ns;
    info->profile_mode = header->profile_mode;
    info->start_cpu = header->start_cpu;
    return mt_spool_sum_stacks(spool);
}
