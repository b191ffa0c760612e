/* What each call and operation adds to the totals. */
#ifndef MT_TRACE_SPOOL_ADDING_H
#define MT_TRACE_SPOOL_ADDING_H

#include "trace/spool/totals.h"

static inline void mt_totals_add_call(mt_totals *totals, const mt_record *call)
{
    mt_tally *site = mt_totals_at(totals, MT_TALLY_SITE, (int32_t)call->site, 0);
    site->site.calls += call->calls;
    if (call->are_repeats) {
        mt_totals_at(totals, MT_TALLY_REPEATS, (int32_t)call->site, 0)->count += call->calls;
        return;
    }
    site->site.ticks += call->ticks;
    site->site.polls += call->polls;
    site->site.poll_ticks += call->polls ? call->ticks : 0;

    mt_tally *thread = mt_totals_at(totals, MT_TALLY_THREAD, call->thread, 0);
    thread->thread.mpi_ticks += call->ticks;
    if (call->start >= totals->window_start && call->start < totals->window_end)
        thread->thread.late_mpi_ticks += call->ticks;
    if (call->end < thread->thread.end)
        return;
    if (!thread->thread.polls)
        thread->thread.polls_start = call->start;
    thread->thread.polls = call->polls ? thread->thread.polls + call->polls : 0;
    thread->thread.site = call->site;
    thread->thread.start = call->start;
    thread->thread.end = call->end;
}

/* `times` is 1, or minus 1 to take a cancelled operation back. */
static inline void mt_totals_add_sent(mt_totals *totals, const mt_op *op, int32_t site_id,
                                      uint64_t times)
{
    uint64_t size = (uint64_t)op->bytes_sent, bytes = times * size;
    if (!size && op->kind != MT_OP_SEND)
        return;
    mt_tally *site = mt_totals_at(totals, MT_TALLY_SITE, site_id, 0);
    site->site.bytes_sent += bytes;
    if (op->kind != MT_OP_SEND)
        return;
    site->site.messages += times;
    site->site.message_bytes += bytes;
    mt_tally *peer = mt_totals_at(totals, MT_TALLY_PEER, op->peer, 0);
    peer->traffic.messages_sent += times;
    peer->traffic.bytes_sent += bytes;
    mt_tally *sized = mt_totals_at(totals, MT_TALLY_SIZE, size ? 64 - __builtin_clzll(size) : 0, 0);
    sized->traffic.messages_sent += times;
    sized->traffic.bytes_sent += bytes;
}

static inline void mt_totals_add_received(mt_totals *totals, const mt_op *op, int32_t site_id)
{
    uint64_t bytes = op->flags & MT_OP_FREED && op->kind == MT_OP_RECEIVE ? 0 : op->bytes_received;
    if (bytes && op->kind != MT_OP_PROBE)
        mt_totals_at(totals, MT_TALLY_SITE, site_id, 0)->site.bytes_received += bytes;
    if (op->kind != MT_OP_RECEIVE)
        return;
    mt_tally *peer = mt_totals_at(totals, MT_TALLY_PEER, op->peer, 0);
    peer->traffic.messages_received++;
    peer->traffic.bytes_received += bytes;
}

static inline void mt_totals_add_progress(mt_totals *totals, const mt_op *op, int32_t site_id)
{
    if (op->comm == MT_COMM_UNLISTED || op->comm == MT_COMM_NONE)
        return;
    mt_tally *tally = mt_totals_at(totals, MT_TALLY_PROGRESS, (int32_t)op->comm, 0);
    if ((uint64_t)op->sequence >= tally->progress.posted) {
        tally->progress.posted = (uint64_t)op->sequence + 1;
        tally->progress.site = (uint64_t)site_id;
    }
}

static inline void mt_totals_add_op(mt_totals *totals, const mt_record *record)
{
    const mt_op *op = &record->op;
    if (op->flags & MT_OP_PAUSED)
        return;
    int32_t site = record->type == MT_RECORD_DONE ? (int32_t)record->site : (uint16_t)op->request;
    if (record->type != MT_RECORD_COMPLETE) {
        mt_totals_add_sent(totals, op, site, 1);
        if (mt_op_is_collective(op->kind))
            mt_totals_add_progress(totals, op, site);
        else if (op->kind >= MT_OP_PUT && op->kind <= MT_OP_ACCUMULATE)
            mt_totals_add_one_sided(totals, op->kind, op->peer, op->bytes_sent, op->bytes_received);
    }
    if (record->type == MT_RECORD_POST)
        return;
    if (op->flags & MT_OP_CANCELLED)
        mt_totals_add_sent(totals, op, site, UINT64_MAX);
    else
        mt_totals_add_received(totals, op, site);
}

static inline void mt_totals_add(mt_totals *totals, const mt_record *record)
{
    if (mt_record_is_call(record->type))
        mt_totals_add_call(totals, record);
    else if (mt_record_is_op(record->type))
        mt_totals_add_op(totals, record);
    else
        mt_totals_add_rare(totals, record->type, record->rare);
}

#endif
