#include "trace/spool/totals.h"

#include <string.h>

mt_tally *mt_totals_look_up(mt_totals *totals, uint64_t key, mt_tally **recent)
{
    size_t capacity = totals->tallies.table.capacity;
    mt_tally *tally = mt_hash_at(&totals->tallies, key);
    if (totals->tallies.table.capacity != capacity)
        memset(totals->recent, 0, sizeof totals->recent);
    totals->incomplete |= !tally || (totals->changed && !mt_hash_at(totals->changed, key));
    return tally ? *recent = tally : &totals->spare;
}

const mt_tally *mt_totals_find(const mt_totals *totals, mt_tally_kind kind, int32_t owner)
{
    static const mt_tally none;
    const mt_tally *tally = mt_hash_find(&totals->tallies, mt_tally_key(kind, owner, 0));
    return tally ? tally : &none;
}

/* An accumulation that fetches is a message each way; one that only fetches sends none. */
void mt_totals_add_one_sided(mt_totals *totals, mt_op_kind kind, int32_t target, int64_t bytes_sent,
                             int64_t bytes_received)
{
    mt_tally *tally = mt_totals_at(totals, MT_TALLY_ONE_SIDED, target, 0);
    bool fetches = kind == MT_OP_GET || bytes_received;
    tally->traffic.messages_sent += !fetches || bytes_sent;
    tally->traffic.bytes_sent += (uint64_t)bytes_sent;
    tally->traffic.messages_received += fetches;
    tally->traffic.bytes_received += (uint64_t)bytes_received;
}

void mt_totals_set_window(mt_totals *totals, const mt_spool_header *header)
{
    uint64_t start = mt_checked_get(&header->start), end = mt_checked_get(&header->end);
    uint64_t cut = mt_checked_get(&header->cut), union_since = mt_checked_get(&header->union_since);
    totals->window_start = !cut ? UINT64_MAX : cut > start ? cut : start;
    totals->window_end = union_since ? union_since : end ? end : UINT64_MAX;
}

static void add_sample(mt_totals *totals, const mt_rare_record *sample)
{
    for (const mt_reading *reading = sample->readings;
         reading < sample->readings + sample->reading_count; reading++) {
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

static void add_shares(mt_totals *totals, mt_tally_kind kind, const mt_rare_record *record)
{
    for (size_t i = 0; i < record->reading_count; i++)
        mt_totals_at(totals, kind, record->span.owner, record->readings[i].event)->count +=
            (uint64_t)record->readings[i].value;
}

static void add_visit(mt_totals *totals, const mt_rare_record *visit)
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

static void add_stack(mt_totals *totals, const mt_rare_record *stack)
{
    int32_t thread = stack->head.thread, frame = stack->span.owner, kind = stack->span.depth;
    mt_doing state = stack->head.boundary;
    mt_totals_at(totals, MT_TALLY_THREAD, thread, 0);
    if (state == MT_DOING_MPI)
        return;
    mt_totals_at(totals, MT_TALLY_STACK, thread << MT_TALLY_STATE_BITS | (int32_t)state, frame + 1)
        ->stack_ticks[kind] += stack->span.ticks;
    for (size_t i = 0; i < stack->reading_count; i++) {
        const mt_reading *reading = &stack->readings[i];
        mt_totals_at(totals, MT_TALLY_FRAME_COUNTS, frame, reading->event / MT_COUNTS_PER_TALLY)
            ->counts[reading->event % MT_COUNTS_PER_TALLY] += (uint64_t)reading->value;
    }
    if (kind == MT_TIME_MEASURED && frame != MT_NO_FRAME)
        return; /* its frame is that of an earlier sample */
    mt_tally *last = mt_totals_at(totals, MT_TALLY_LAST_STACK, thread, 0);
    if ((uint64_t)stack->head.time < last->last_stack.time)
        return;
    last->last_stack.time = (uint64_t)stack->head.time;
    last->last_stack.frame = (uint64_t)frame + 1;
    last->last_stack.state = state;
    last->last_stack.kind = (uint64_t)kind;
}

static void note_unrecorded(mt_totals *totals, const mt_rare_record *path)
{
    mt_tally *last = mt_totals_at(totals, MT_TALLY_UNRECORDED, path->head.thread, 0);
    if ((uint64_t)path->head.time < last->unrecorded.time)
        return;
    last->unrecorded.time = (uint64_t)path->head.time;
    last->unrecorded.since = last->unrecorded.time - path->span.mpi_ticks;
    last->unrecorded.frame = (uint64_t)path->span.owner + 1;
    last->unrecorded.site =
        path->head.boundary == MT_PATH_UNRECORDED ? (uint64_t)path->span.depth + 1 : 0;
}

static void add_path(mt_totals *totals, const mt_rare_record *path)
{
    mt_path_source source = path->head.boundary;
    uint64_t ticks = path->span.ticks;
    mt_totals_at(totals, MT_TALLY_THREAD, path->head.thread, 0)->thread.late_mpi_ticks +=
        source >= MT_PATH_UNRECORDED ? ticks : 0;
    if (source >= MT_PATH_UNRECORDED)
        note_unrecorded(totals, path);
    if (source >= MT_PATH_UNRECORDED_NO_SITE)
        return;
    if (source == MT_PATH_UNRECORDED)
        mt_totals_at(totals, MT_TALLY_SITE, path->span.depth, 0)->site.ticks += ticks;
    mt_tally *tally = mt_totals_at(totals, MT_TALLY_PATH, path->span.depth, path->span.owner + 1);
    *(source == MT_PATH_FOLLOWED ? &tally->path.exact_ticks : &tally->path.sampled_ticks) += ticks;
}

static void add_times(mt_totals *totals, const mt_rare_record *record)
{
    mt_totals_at(totals, MT_TALLY_THREAD, record->head.thread, 0);
    mt_tally *tally = mt_totals_at(totals, MT_TALLY_TIMES, record->head.thread, 0);
    uint64_t until = (uint64_t)record->head.time << 1 | (record->head.boundary != 0);
    if (!(tally->times.until & 1) && (until & 1 || until >= tally->times.until)) {
        tally->times.until = until;
        tally->times.ticks = *record->times;
    }
}

void mt_totals_add_rare(mt_totals *totals, mt_record_type type, const mt_rare_record *record)
{
    if (type == MT_RECORD_SAMPLE)
        add_sample(totals, record);
    else if (type == MT_RECORD_SITE_COUNTS)
        add_shares(totals, MT_TALLY_SITE_COUNT, record);
    else if (type == MT_RECORD_VISIT)
        add_visit(totals, record);
    else if (type == MT_RECORD_STACK)
        add_stack(totals, record);
    else if (type == MT_RECORD_PATH)
        add_path(totals, record);
    else if (type == MT_RECORD_TIMES)
        add_times(totals, record);
}
