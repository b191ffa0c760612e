#include "trace/spool/totals.h"

#include <string.h>

mt_tally *mt_totals_look_up(mt_totals *totals, uint64_t key, mt_tally **recent)
{
    size_t capacity = totals->tallies.capacity;
    mt_tally *tally = mt_map_find_or_add(&totals->tallies, key);
    if (totals->tallies.capacity != capacity)
        memset(totals->recent, 0, sizeof totals->recent);
    totals->incomplete |= !tally;
    return tally ? *recent = tally : &totals->spare;
}

void mt_totals_set_window(mt_totals *totals, const mt_spool_header *header)
{
    uint64_t cut = header->cut, end = __atomic_load_n(&header->end, __ATOMIC_RELAXED);
    totals->window_start = !cut ? UINT64_MAX : cut > header->start ? cut : header->start;
    totals->window_end = header->union_since ? header->union_since : end ? end : UINT64_MAX;
}

static void add_call(mt_totals *totals, const mt_record *call)
{
    mt_tally *site = mt_totals_at(totals, MT_TALLY_SITE, (int32_t)call->site, 0);
    site->site.calls += call->polls ? call->polls : 1;
    site->site.ticks += call->ticks;
    site->site.polls += call->polls;
    site->site.poll_ticks += call->polls ? call->ticks : 0;

    mt_tally *thread = mt_totals_at(totals, MT_TALLY_THREAD, call->thread, 0);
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
static inline void add_sent(mt_totals *totals, const mt_op *op, int32_t site_id, uint64_t times)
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

static void add_received(mt_totals *totals, const mt_op *op, int32_t site_id)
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

static void add_progress(mt_totals *totals, const mt_op *op, int32_t site_id)
{
    if (op->comm == MT_COMM_UNLISTED || op->comm == MT_COMM_NONE)
        return;
    mt_tally *tally = mt_totals_at(totals, MT_TALLY_PROGRESS, (int32_t)op->comm, 0);
    if ((uint64_t)op->sequence >= tally->progress.posted) {
        tally->progress.posted = (uint64_t)op->sequence + 1;
        tally->progress.site = (uint64_t)site_id;
    }
}

static void add_op(mt_totals *totals, const mt_record *record)
{
    const mt_op *op = &record->op;
    if (op->flags & MT_OP_PAUSED)
        return;
    int32_t site = record->type == MT_RECORD_DONE ? (int32_t)record->site : (uint16_t)op->request;
    if (record->type != MT_RECORD_COMPLETE) {
        add_sent(totals, op, site, 1);
        if (mt_op_is_collective(op->kind))
            add_progress(totals, op, site);
    }
    if (record->type == MT_RECORD_POST)
        return;
    if (op->flags & MT_OP_CANCELLED)
        add_sent(totals, op, site, UINT64_MAX);
    else
        add_received(totals, op, site);
}

__attribute__((noinline)) static void add_sample(mt_totals *totals, const mt_record *sample)
{
    for (const mt_reading *reading = sample->readings;
         reading < sample->readings + sample->head.readings; reading++) {
        mt_tally *tally =
            mt_totals_at(totals, MT_TALLY_COUNTER, sample->head.thread, reading->event);
        tally->counter.flags |= reading->flags;
        if (reading->value > tally->counter.highest)
            tally->counter.highest = reading->value;
        if (sample->head.time >= tally->counter.time) {
            tally->counter.time = sample->head.time;
            tally->counter.value = reading->value;
            tally->counter.in_mpi = reading->in_mpi;
        }
    }
}

__attribute__((noinline)) static void add_shares(mt_totals *totals, mt_tally_kind kind,
                                                 const mt_record *record)
{
    for (size_t i = 0; i < record->head.readings; i++)
        mt_totals_at(totals, kind, record->span.owner, record->readings[i].event)->count +=
            (uint64_t)record->readings[i].value;
}

__attribute__((noinline)) static void add_visit(mt_totals *totals, const mt_record *visit)
{
    mt_totals_at(totals, MT_TALLY_THREAD, visit->head.thread, 0);
    mt_tally *tally = mt_totals_at(totals, MT_TALLY_REGION, visit->span.owner, 0);
    tally->region.calls++;
    if (visit->head.boundary) /* within a visit to the same region */
        return;
    tally->region.ticks += visit->span.ticks;
    tally->region.mpi_ticks += visit->span.mpi_ticks;
    add_shares(totals, MT_TALLY_REGION_COUNT, visit);
}

void mt_totals_add(mt_totals *totals, const mt_record *record)
{
    switch (record->type) {
    case MT_RECORD_CALL:
    case MT_RECORD_POLLS:
        add_call(totals, record);
        break;
    case MT_RECORD_DONE:
    case MT_RECORD_POST:
    case MT_RECORD_COMPLETE:
        add_op(totals, record);
        break;
    case MT_RECORD_SAMPLE:
        add_sample(totals, record);
        break;
    case MT_RECORD_SITE_COUNTS:
        add_shares(totals, MT_TALLY_SITE_COUNT, record);
        break;
    case MT_RECORD_VISIT:
        add_visit(totals, record);
        break;
    case MT_RECORD_THREAD:
        break;
    }
}
