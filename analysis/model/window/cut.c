#include "model/window/cut.h"

#include "base/hash_map.h"

/* Threads' operations are in the order of their calls but for this many calls. */
enum { THREADS_DISORDER = 4096 };

typedef struct {
    struct {
        uint32_t comm;
        int32_t peer, tag;
        uint16_t kind, flags;
    } key;
    int64_t places; /* that earlier messages took, and that no row holds yet */
} channel;

typedef struct {
    mt_window_part *part;
    mt_rank_writer writer;
    MT_HASH_MAP(channel) channels;
    MT_ARRAY(mt_op_row) head;      /* places, and earlier operations that end in the cut or later */
    MT_ARRAY(int64_t) early_calls; /* that posted those */
    mt_op_row batch[MT_APPEND_ROWS];
    size_t batched;
} cutter;

static bool has_several_callers(const mt_profile *profile)
{
    for (size_t i = 1; i < profile->threads.count; i++)
        if (profile->threads.rows[i].role == MT_THREAD_CALLER)
            return true;
    return false;
}

/* The first call that ends after that time, and the last end of those that begin before it. */
static mt_status find_edge(mt_file *file, const mt_profile *profile, int64_t time_ns,
                           int64_t *first, int64_t *last_end_ns)
{
    MT_TRY(mt_long_rows_find(file, MT_STREAM_CALLS, &profile->info, time_ns, first));
    int64_t end = *first;
    *last_end_ns = time_ns;
    mt_long_rows calls;
    mt_long_rows_open(&calls, file, MT_STREAM_CALLS, "start_ns,duration_ns,gap_ns");
    mt_long_rows_seek(&calls, has_several_callers(profile) ? 0 : MAX(end - 1, 0));
    for (const mt_call_row *call; calls.index + 1 < end && (call = mt_long_rows_next(&calls));)
        if (mt_call_end_ns(call) > time_ns) {
            *first = MIN(*first, calls.index);
            *last_end_ns = MAX(*last_end_ns, mt_call_end_ns(call));
        }
    return mt_long_rows_close(&calls);
}

mt_status mt_cut_horizon(mt_file *file, const mt_profile *profile, int64_t time_ns,
                         int64_t *horizon_ns)
{
    return find_edge(file, profile, time_ns, &(int64_t){0}, horizon_ns);
}

static bool takes_place(const mt_op_row *op)
{
    return (op->kind == MT_OP_SEND || op->kind == MT_OP_RECEIVE) && !(op->flags & MT_OP_CANCELLED);
}

static inline channel *channel_of(cutter *self, const mt_op_row *op)
{
    return mt_hash_at(&self->channels,
                      {op->comm, op->peer, op->tag, op->kind, op->flags & MT_OP_PARTITIONED});
}

static inline mt_status add_places(cutter *self, const mt_op_row *op, int64_t places)
{
    channel *found = channel_of(self, op);
    if (!found)
        return mt_fail_memory();
    found->places = mt_plus(found->places, places);
    return MT_OK;
}

static mt_status hold_places(cutter *self, channel *of)
{
    int64_t places = of->places;
    of->places = 0;
    if (places <= 0 || of->key.peer < 0)
        return MT_OK;
    return MT_APPEND(&self->head, .call = MT_NO_CALL, .end_call = MT_NO_CALL, .sequence = places,
                     .comm = of->key.comm, .peer = of->key.peer, .tag = of->key.tag,
                     .flags = of->key.flags | MT_OP_PAUSED, .kind = (uint8_t)of->key.kind);
}

static mt_status keep_open(cutter *self, const mt_op_row *op)
{
    if (takes_place(op)) {
        channel *found = channel_of(self, op);
        MT_TRY(found ? hold_places(self, found) : mt_fail_memory());
    }
    size_t count = self->early_calls.count;
    if (count == 0 || self->early_calls.rows[count - 1] < op->call)
        MT_TRY(MT_APPEND(&self->early_calls, op->call));
    mt_op_row *kept = mt_array_push(&self->head);
    if (!kept)
        return mt_fail_memory();
    *kept = *op;
    kept->call = (int64_t)self->early_calls.count - 1;
    return MT_OK;
}

/* Sets *is_past at the first operation that a call of the cut, or a later one, posted. */
static mt_status take_unusual(cutter *self, const mt_op_row *op, bool *is_past)
{
    const mt_row_range *calls = &self->part->calls;
    bool is_paused = op->flags & MT_OP_PAUSED;
    *is_past = op->call >= calls->first || (op->call == MT_NO_CALL && !is_paused);
    if (*is_past)
        return MT_OK;
    if (!is_paused && op->end_call >= calls->first && op->end_call < calls->end)
        return keep_open(self, op);
    return takes_place(op) ? add_places(self, op, is_paused ? op->sequence : 1) : MT_OK;
}

/* This reads all that comes before the cut, so it reads as few columns as it can. */
static mt_status read_past(cutter *self, mt_long_rows *brief, mt_long_rows *whole)
{
    mt_window_part *part = self->part;
    bool is_past = false;
    for (const mt_op_row *op; !is_past && (op = mt_long_rows_next(brief));) {
        if (op->end_call >= 0 && op->end_call < part->calls.first) {
            if (takes_place(op))
                MT_TRY(add_places(self, op, 1));
            continue;
        }
        mt_long_rows_seek(whole, brief->index);
        if (!(op = mt_long_rows_next(whole)))
            return whole->status;
        MT_TRY(take_unusual(self, op, &is_past));
    }
    part->ops.first = brief->index + !is_past;
    MT_HASH_EACH (each, &self->channels)
        MT_TRY(hold_places(self, each));
    return mt_long_rows_close(brief);
}

static int64_t new_call(const cutter *self, int64_t call)
{
    const mt_row_range *calls = &self->part->calls;
    if (call < calls->first || call >= calls->end)
        return MT_NO_CALL;
    return call - calls->first + (int64_t)self->early_calls.count;
}

static mt_status flush_ops(cutter *self)
{
    size_t count = self->batched;
    self->batched = 0;
    return mt_writer_append(self->writer.streams[MT_STREAM_OPERATIONS], self->batch, count);
}

static mt_status write_op(cutter *self, mt_op_row op, int64_t call)
{
    op.call = call;
    op.end_call = new_call(self, op.end_call);
    if (op.end_call == MT_NO_CALL && !(op.flags & (MT_OP_PAUSED | MT_OP_FREED)))
        op.flags |= MT_OP_UNFINISHED;
    self->batch[self->batched++] = op;
    return self->batched < MT_COUNT(self->batch) ? MT_OK : flush_ops(self);
}

static mt_status copy_ops(cutter *self, mt_long_rows *ops)
{
    mt_window_part *part = self->part;
    MT_EACH (op, &self->head)
        MT_TRY(write_op(self, *op, op->call));
    int64_t last_call = part->calls.end + THREADS_DISORDER * has_several_callers(&part->profile);
    mt_long_rows_seek(ops, part->ops.first);
    for (const mt_op_row *op; (op = mt_long_rows_next(ops)) && op->call < last_call;)
        if (op->call < part->calls.end)
            MT_TRY(write_op(self, *op, new_call(self, op->call)));
    part->ops.end = ops->index + 1;
    MT_TRY(flush_ops(self));
    return mt_long_rows_close(ops);
}

static mt_status copy_calls(cutter *self)
{
    const mt_row_range *range = &self->part->calls;
    mt_writer *writer = self->writer.streams[MT_STREAM_CALLS];
    mt_long_rows calls;
    mt_long_rows_open(&calls, self->part->file, MT_STREAM_CALLS, NULL);
    MT_EACH (early, &self->early_calls) {
        mt_long_rows_seek(&calls, *early);
        const mt_call_row *call = mt_long_rows_next(&calls);
        MT_TRY(call ? mt_writer_append(writer, call, 1) : calls.status);
    }
    mt_long_rows_seek(&calls, range->first);
    for (int64_t left = range->end - range->first; left > 0 && mt_long_rows_refill(&calls);
         left -= (int64_t)calls.count)
        MT_TRY(mt_writer_append(writer, calls.space, MIN(calls.count, (size_t)left)));
    return mt_long_rows_close(&calls);
}

static mt_status copy_visits(cutter *self)
{
    const mt_time_range *span = &self->part->span;
    mt_long_rows visits;
    mt_long_rows_open(&visits, self->part->file, MT_STREAM_VISITS, NULL);
    for (const mt_visit_row *visit; (visit = mt_long_rows_next(&visits));)
        if (visit->start_ns < span->end_ns &&
            mt_plus(visit->start_ns, visit->duration_ns) > span->start_ns)
            MT_TRY(mt_writer_append(self->writer.streams[MT_STREAM_VISITS], visit, 1));
    return mt_long_rows_close(&visits);
}

static mt_status copy_stacks(cutter *self)
{
    const mt_window_part *part = self->part;
    mt_long_rows rows;
    MT_TRY(mt_part_open_samples(part, &rows));
    for (mt_stack_sample_row sample; mt_part_next_sample(part, &rows, &sample);)
        MT_TRY(mt_writer_append(self->writer.streams[MT_STREAM_STACK_SAMPLES], &sample, 1));
    MT_TRY(mt_long_rows_close(&rows));

    mt_long_rows_open(&rows, part->file, MT_STREAM_CALLS, "start_ns");
    mt_long_rows_seek(&rows, part->calls.first);
    const mt_call_row *first = mt_long_rows_next(&rows);
    int64_t start_ns = first ? first->start_ns : INT64_MAX;
    MT_TRY(mt_long_rows_close(&rows));
    mt_long_rows_open(&rows, part->file, MT_STREAM_CALL_PATHS, NULL);
    for (const mt_call_path_row *path; (path = mt_long_rows_next(&rows));)
        if (path->start_ns >= start_ns && path->start_ns < part->span.end_ns)
            MT_TRY(mt_writer_append(self->writer.streams[MT_STREAM_CALL_PATHS], path, 1));
    return mt_long_rows_close(&rows);
}

/* A rank that is in no endless call at the cut's end is taken to finalize there. */
static mt_status commit(cutter *self)
{
    const mt_window_part *part = self->part;
    mt_profile profile = part->profile;
    mt_rank_info *info = &profile.info;
    info->start_ns = part->span.start_ns;
    info->end_ns = part->span.end_ns;
    if (info->timeline_end_ns >= info->end_ns)
        info->timeline_end_ns = -1;
    bool is_stuck = false, has_gap = false;
    MT_EACH (call, &profile.pending)
        is_stuck |= call->start_ns < info->end_ns;
    MT_EACH (gap, &profile.gaps)
        has_gap |= gap->start_ns < info->end_ns && gap->end_ns > info->start_ns;
    profile.gaps.count *= has_gap;
    if (part->ends_early) {
        info->seen_ns = info->end_ns;
        info->died_ns = info->end_signal = 0;
        info->ending = is_stuck ? MT_ENDING_UNKNOWN : MT_ENDING_FINALIZED;
        profile.pending.count *= is_stuck;
        profile.last_calls.count = 0;
    }
    return mt_rank_commit(&self->writer, &profile);
}

static mt_status write_cut(cutter *self, int64_t horizon_ns, const char *path)
{
    mt_window_part *part = self->part;
    MT_TRY(find_edge(part->file, &part->profile, part->span.start_ns, &part->calls.first,
                     &(int64_t){0}));
    MT_TRY(mt_long_rows_find(part->file, MT_STREAM_CALLS, &part->profile.info, horizon_ns,
                             &part->calls.end));
    part->calls.end = MAX(part->calls.end, part->calls.first);
    mt_long_rows brief, whole;
    mt_long_rows_open(&brief, part->file, MT_STREAM_OPERATIONS,
                      "end_call,comm,peer,tag,flags,kind");
    mt_long_rows_open(&whole, part->file, MT_STREAM_OPERATIONS, NULL);
    MT_TRY(read_past(self, &brief, &whole));
    MT_TRY(mt_rank_create(path, &self->writer));
    MT_TRY(copy_ops(self, &whole));
    MT_TRY(copy_calls(self));
    MT_TRY(copy_visits(self));
    MT_TRY(copy_stacks(self));
    return commit(self);
}

mt_status mt_cut_write(mt_window_part *part, int64_t horizon_ns, const char *path)
{
    cutter self = {.part = part};
    mt_status status = write_cut(&self, horizon_ns, path);
    mt_file_close(self.writer.file);
    mt_hash_free(&self.channels);
    free(self.head.rows);
    free(self.early_calls.rows);
    return status;
}
