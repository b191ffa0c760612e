#include "trace/spool/pending.h"

#include "base/rows.h"

static const mt_tally *history_of(const mt_spool *spool, const mt_lane *lane)
{
    return mt_totals_find(&spool->totals, MT_TALLY_THREAD, lane->thread);
}

static bool has_thread(const mt_spool *spool, const mt_lane *lane)
{
    return lane->live && lane->thread >= 0 && lane->thread < spool->bounds.threads;
}

/* A call's record is committed just before the slot says that the call is over. */
bool mt_spool_is_in_call(const mt_spool *spool, const mt_lane *lane)
{
    const mt_slot *slot = lane->live;
    return has_thread(spool, lane) && slot->call_start &&
           history_of(spool, lane)->thread.end <= slot->call_start;
}

/* Polling has gone on up to the end if the present call is one more poll, or the last one was
 * about as recent as polls had been frequent. */
static bool is_polling(const mt_spool *spool, const mt_lane *lane)
{
    if (!has_thread(spool, lane) || mt_checked_get(&spool->header.ending) == MT_ENDING_FINALIZED)
        return false;
    const mt_tally *history = history_of(spool, lane);
    if (history->thread.polls < 2)
        return false;
    if (mt_spool_is_in_call(spool, lane))
        return lane->live->call_site == history->thread.site;
    uint64_t length = history->thread.end - history->thread.polls_start;
    return spool->latest - history->thread.end <= length / 2;
}

static size_t awaited_count(const mt_spool *spool, const mt_lane *lane)
{
    const mt_slot *slot = lane->live;
    if (!is_polling(spool, lane))
        return mt_spool_is_in_call(spool, lane) ? slot->awaited_count : 0;
    return slot->polls_start >= history_of(spool, lane)->thread.polls_start ? slot->polled_count
                                                                            : 0;
}

size_t mt_spool_awaited(const mt_spool *spool, const mt_lane *lane, mt_op ops[MT_MAX_AWAITED])
{
    size_t count = 0, listed = awaited_count(spool, lane);
    bool polling = is_polling(spool, lane);
    for (size_t i = 0; i < listed && i < MT_MAX_AWAITED; i++) {
        const uint64_t *words = polling ? lane->live->polled[i] : lane->live->awaited[i];
        count += mt_op_words(*words) >= 3 &&
                 mt_cursor_decode_op(words, spool->bounds.ranks, &ops[count]);
    }
    return count;
}

static mt_status list_lane(mt_spool *spool, const mt_lane *lane)
{
    const mt_slot *slot = lane->live;
    const mt_tally *history = history_of(spool, lane);
    bool polling = is_polling(spool, lane);
    mt_pending_row call = {
        .thread = lane->thread,
        .site = (int32_t)(polling ? (uint16_t)history->thread.site : slot->call_site),
        .start_ns =
            mt_spool_time_ns(spool, polling ? history->thread.polls_start : slot->call_start),
        .polls = polling ? (int64_t)history->thread.polls : 0,
        .operations = (int64_t)awaited_count(spool, lane),
    };
    call.duration_ns = mt_spool_time_ns(spool, spool->latest) - call.start_ns;
    mt_op ops[MT_MAX_AWAITED];
    size_t count = mt_spool_awaited(spool, lane, ops);
    if (!count)
        ops[count++] = (mt_op){.peer = MT_PEER_NONE, .tag = MT_TAG_NONE};
    for (const mt_op *op = ops; op < ops + count; op++) {
        mt_pending_row *row = mt_array_push(&spool->profile.pending);
        if (!row)
            return mt_fail_memory();
        *row = call;
        row->post_site = op->request ? (uint16_t)op->request : call.site;
        row->kind = op->kind;
        row->comm = mt_spool_known_comm(spool, op->comm);
        row->peer = op->peer;
        row->tag = op->tag;
        row->bytes = op->bytes_sent ? op->bytes_sent : op->bytes_received;
        row->sequence = op->sequence;
        if (!mt_array_at(&spool->profile.sites, (size_t)row->post_site))
            return mt_fail_memory();
    }
    bool named = mt_array_at(&spool->profile.sites, (size_t)call.site) &&
                 mt_array_at(&spool->profile.threads, (size_t)call.thread);
    return named ? MT_OK : mt_fail_memory();
}

/* While the recorder rests, only samples tell that a thread is in a call. */
static const mt_tally *unrecorded_call(const mt_spool *spool, const mt_lane *lane)
{
    if (!has_thread(spool, lane) || mt_spool_is_in_call(spool, lane) ||
        mt_checked_get(&spool->header.end))
        return NULL;
    const mt_tally *call = mt_totals_find(&spool->totals, MT_TALLY_UNRECORDED, lane->thread);
    const mt_tally *outside = mt_totals_find(&spool->totals, MT_TALLY_LAST_STACK, lane->thread);
    uint64_t seen = MAX(history_of(spool, lane)->thread.end, outside->last_stack.time);
    return call->unrecorded.time > seen && call->unrecorded.site <= MT_MAX_SITES ? call : NULL;
}

/* A site that the recorder has never seen. Its caller's frame points into the call. */
static mt_site_row new_site_at(const mt_profile *profile, int32_t frame)
{
    mt_site_row site = {.function = "an MPI call"};
    const mt_frame_row *caller = frame == MT_NO_FRAME ? NULL : &profile->frames.rows[frame];
    if (caller && caller->module >= 0 && !caller->flags) {
        site.module = profile->modules.rows[caller->module].path;
        site.build_id = profile->modules.rows[caller->module].build_id;
        site.offset = caller->offset + 1;
    }
    return site;
}

static mt_status list_unrecorded(mt_spool *spool, int32_t thread, mt_tally call)
{
    mt_profile *profile = &spool->profile;
    int32_t site =
        (int32_t)(call.unrecorded.site ? call.unrecorded.site - 1 : profile->sites.count);
    if (!mt_array_at(&profile->sites, (size_t)site) ||
        !mt_array_at(&profile->threads, (size_t)thread))
        return mt_fail_memory();
    if (call.unrecorded.site) { /* whose total is that of finished calls */
        uint64_t *ticks = &mt_totals_at(&spool->totals, MT_TALLY_SITE, site, 0)->site.ticks;
        *ticks -= MIN(*ticks, call.unrecorded.time - call.unrecorded.since);
    } else {
        int32_t frame = mt_spool_known_frame(spool, (uint16_t)call.unrecorded.frame - 1);
        profile->sites.rows[site] = new_site_at(profile, frame);
    }
    int64_t start_ns = mt_spool_time_ns(spool, MIN(call.unrecorded.since, spool->latest));
    return MT_APPEND(&profile->pending, .thread = thread, .site = site, .start_ns = start_ns,
                     .duration_ns = mt_spool_time_ns(spool, spool->latest) - start_ns,
                     .post_site = site, .peer = MT_PEER_NONE, .tag = MT_TAG_NONE);
}

bool mt_spool_has_rested(const mt_spool *spool)
{
    MT_EACH (lane, &spool->lanes)
        if (mt_totals_find(&spool->totals, MT_TALLY_UNRECORDED, lane->thread)->key)
            return true;
    return false;
}

size_t mt_spool_open_visits(const mt_spool *spool, const mt_lane *lane)
{
    size_t count = has_thread(spool, lane) ? mt_checked_get(&lane->live->open_count) : 0;
    for (size_t i = 0; i < count; i++)
        if (lane->live->open[i].region >= (uint64_t)spool->bounds.regions)
            return i;
    return count;
}

static uint64_t excess(uint64_t ticks, uint64_t less)
{
    return ticks > less ? ticks - less : 0;
}

mt_rare_record mt_spool_end_visit(const mt_spool *spool, const mt_lane *lane, size_t depth)
{
    const mt_open_visit *open = lane->live->open, *visit = &open[depth];
    uint64_t end = mt_spool_wall_end(spool), mpi_ticks = history_of(spool, lane)->thread.mpi_ticks;
    if (mt_spool_is_in_call(spool, lane) && !mt_spool_ends_paused(spool))
        mpi_ticks += excess(end, lane->live->call_start);
    uint64_t paused_ticks = mt_paused_ticks(mt_checked_get(&spool->header.pauses), end);
    uint64_t ticks = excess(excess(end, visit->start), excess(paused_ticks, visit->paused_ticks));
    mpi_ticks = excess(mpi_ticks, visit->mpi_ticks);
    bool recursive = false;
    for (size_t i = 0; i < depth; i++)
        recursive |= open[i].region == visit->region;
    return (mt_rare_record){
        .head = {MT_RECORD_VISIT, recursive, 0, lane->thread, (int64_t)visit->start},
        .span = {(int32_t)visit->region, (int32_t)depth, ticks,
                 mpi_ticks < ticks ? mpi_ticks : ticks}};
}

mt_status mt_spool_list_pending(mt_spool *spool)
{
    const mt_lane *lanes = spool->lanes.rows;
    for (size_t i = 0; i < spool->lanes.count; i++)
        if (mt_spool_is_in_call(spool, &lanes[i]) && lanes[i].live->call_start > spool->latest)
            spool->latest = lanes[i].live->call_start;
    for (const mt_lane *lane = lanes; lane && lane < lanes + spool->lanes.count; lane++) {
        const mt_tally *unrecorded = unrecorded_call(spool, lane);
        if (unrecorded)
            MT_TRY(list_unrecorded(spool, lane->thread, *unrecorded));
        else if (mt_spool_is_in_call(spool, lane) || is_polling(spool, lane))
            MT_TRY(list_lane(spool, lane));
        for (size_t depth = mt_spool_open_visits(spool, lane); depth-- > 0;) {
            mt_rare_record visit = mt_spool_end_visit(spool, lane, depth);
            mt_totals_add_rare(&spool->totals, MT_RECORD_VISIT, &visit);
        }
    }
    return MT_OK;
}
