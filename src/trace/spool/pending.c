/* What each thread was in when the spool was read. */
#include "trace/spool/reader.h"

uint32_t mt_spool_known_comm(const mt_spool *spool, uint32_t comm)
{
    return comm <= spool->profile.comms.count ? comm : MT_COMM_NONE;
}

static const mt_tally *history_of(const mt_spool *spool, const mt_slot *slot)
{
    static const mt_tally none;
    const mt_tally *tally =
        mt_map_find(&spool->totals.tallies, mt_tally_key(MT_TALLY_THREAD, slot->thread, 0));
    return tally ? tally : &none;
}

static bool has_thread(const mt_spool *spool, const mt_slot *slot)
{
    return slot && slot->thread >= 0 && slot->thread < spool->bounds.threads;
}

/* A call's record is committed just before the slot says that the call is over. */
bool mt_spool_is_in_call(const mt_spool *spool, const mt_lane *lane)
{
    const mt_slot *slot = lane->live;
    return has_thread(spool, slot) && slot->call_start &&
           history_of(spool, slot)->thread.end <= slot->call_start;
}

/* Polling has gone on up to the end if the present call is one more poll, or the last one was
 * about as recent as polls had been frequent. */
static bool is_polling(const mt_spool *spool, const mt_lane *lane)
{
    if (!has_thread(spool, lane->live) || spool->header.ending == MT_ENDING_FINALIZED)
        return false;
    const mt_tally *history = history_of(spool, lane->live);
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
    return slot->polls_start >= history_of(spool, slot)->thread.polls_start
               ? slot->polls_awaited_count
               : 0;
}

size_t mt_spool_awaited(const mt_spool *spool, const mt_lane *lane, mt_op ops[MT_MAX_AWAITED])
{
    size_t count = 0, listed = awaited_count(spool, lane);
    for (size_t i = 0; i < listed && i < MT_MAX_AWAITED; i++)
        count += mt_cursor_decode_op(lane->live->awaited[i], MT_OP_MAX_WORDS, spool->bounds.ranks,
                                     &ops[count]);
    return count;
}

static mt_status list_lane(mt_spool *spool, const mt_lane *lane)
{
    const mt_slot *slot = lane->live;
    const mt_tally *history = history_of(spool, slot);
    bool polling = is_polling(spool, lane);
    mt_pending_row call = {
        .thread = slot->thread,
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

mt_status mt_spool_list_pending(mt_spool *spool)
{
    const mt_lane *lanes = spool->lanes.rows;
    for (size_t i = 0; i < spool->lanes.count; i++)
        if (mt_spool_is_in_call(spool, &lanes[i]) && lanes[i].live->call_start > spool->latest)
            spool->latest = lanes[i].live->call_start;
    for (size_t i = 0; i < spool->lanes.count; i++)
        if (mt_spool_is_in_call(spool, &lanes[i]) || is_polling(spool, &lanes[i]))
            MT_TRY(list_lane(spool, &lanes[i]));
    return MT_OK;
}
