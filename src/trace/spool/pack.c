#include "trace/spool/pack.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "trace/idle.h"
#include "trace/rank_file.h"
#include "trace/spool/files.h"
#include "trace/spool/gaps.h"
#include "trace/spool/operations.h"
#include "trace/spool/pending.h"
#include "trace/spool/reader.h"
#include "trace/spool/summary.h"
#include "trace/spool/walk.h"

typedef struct {
    mt_spool spool;
    mt_rank_writer out;
    mt_operations operations;
    mt_idle_timeline idle;
    mt_file_index files;
    int64_t stack_count;
    mt_call_row calls[MT_APPEND_ROWS];
    int64_t call_count;
    int64_t *latest_call; /* by thread: one more than its row */
    struct {
        int32_t thread;
        int64_t call, operations; /* its first row, and how many operations came before */
    } interrupted;                /* the latest call that a callback interrupted */
} packing;

static mt_status add_call(packing *state, const mt_record *call)
{
    const mt_spool *spool = &state->spool;
    int64_t start_ns = mt_spool_time_ns(spool, call->start);
    int64_t span_ns = mt_spool_time_ns(spool, call->end) - start_ns;
    int64_t duration_ns = call->polls > 1 ? mt_spool_span_ns(spool, call->ticks) : span_ns;
    if (duration_ns > span_ns)
        duration_ns = span_ns;
    state->calls[(size_t)state->call_count++ % MT_APPEND_ROWS] = (mt_call_row){
        start_ns,    duration_ns, span_ns - duration_ns, (int64_t)call->polls, (int32_t)call->site,
        call->thread};
    state->latest_call[call->thread] = state->call_count;
    if (state->call_count % MT_APPEND_ROWS)
        return MT_OK;
    return mt_writer_append(state->out.streams[MT_STREAM_CALLS], state->calls, MT_APPEND_ROWS);
}

__attribute__((noinline)) static mt_status add_sample(packing *state, const mt_rare_record *sample)
{
    const mt_record_head *head = &sample->head;
    bool of_node = head->thread == MT_WHOLE_NODE;
    int64_t time_ns = of_node ? head->time : mt_spool_time_ns(&state->spool, (uint64_t)head->time);
    mt_writer *writer = state->out.streams[of_node ? MT_STREAM_NODE_SAMPLES : MT_STREAM_SAMPLES];
    for (const mt_reading *reading = sample->readings;
         reading < sample->readings + sample->reading_count; reading++)
        MT_TRY(mt_writer_append(
            writer,
            &(mt_sample_row){time_ns, reading->value, head->thread, reading->event, head->boundary},
            1));
    return MT_OK;
}

__attribute__((noinline)) static mt_status add_visit(packing *state, const mt_rare_record *visit)
{
    const mt_spool *spool = &state->spool;
    uint64_t start = (uint64_t)visit->head.time;
    int64_t start_ns = mt_spool_time_ns(spool, start);
    mt_visit_row row = {start_ns, mt_spool_time_ns(spool, start + visit->span.ticks) - start_ns,
                        visit->span.owner, visit->head.thread, visit->span.depth};
    return mt_writer_append(state->out.streams[MT_STREAM_VISITS], &row, 1);
}

/* Further digits are a sample's noise, which does not deflate. */
static int64_t rounded(int64_t count)
{
    enum { DIGITS = 8 };
    int dropped = count > 0 ? 64 - __builtin_clzll((uint64_t)count) - DIGITS : 0;
    return dropped > 0 ? (int64_t)((((uint64_t)count >> (dropped - 1)) + 1) >> 1 << dropped)
                       : count;
}

static mt_status add_counts(packing *state, const mt_rare_record *stack)
{
    for (const mt_reading *count = stack->readings; count < stack->readings + stack->reading_count;
         count++)
        MT_TRY(mt_writer_append(
            state->out.streams[MT_STREAM_STACK_COUNTS],
            &(mt_stack_count_row){state->stack_count, rounded(count->value), count->event}, 1));
    return MT_OK;
}

__attribute__((noinline)) static mt_status add_stack(packing *state, const mt_rare_record *stack)
{
    const mt_spool *spool = &state->spool;
    const mt_record_head *head = &stack->head;
    int64_t time_ns = mt_spool_time_ns(spool, (uint64_t)head->time);
    int32_t frame = mt_spool_known_frame(spool, stack->span.owner);
    if (head->type == MT_RECORD_PATH)
        return head->boundary != MT_PATH_FOLLOWED || frame == MT_NO_FRAME
                   ? MT_OK
                   : mt_writer_append(state->out.streams[MT_STREAM_CALL_PATHS],
                                      &(mt_call_path_row){time_ns, head->thread, frame}, 1);
    int64_t duration_ns = MIN(mt_spool_span_ns(spool, stack->span.ticks), time_ns);
    mt_stack_sample_row row = {time_ns - duration_ns, duration_ns, head->thread, frame,
                               head->boundary};
    if (row.state != MT_DOING_MPI)
        MT_TRY(mt_idle_add(&state->idle, &row));
    MT_TRY(add_counts(state, stack));
    state->stack_count++;
    return mt_writer_append(state->out.streams[MT_STREAM_STACK_SAMPLES], &row, 1);
}

__attribute__((noinline)) static mt_status add_file_use(packing *state, const mt_rare_record *use)
{
    mt_file_use_row row;
    MT_TRY(mt_spool_file_use(&state->spool, &state->files, use, &row));
    return row.file < 0 ? MT_OK
                        : mt_writer_append(state->out.streams[MT_STREAM_FILE_USES], &row, 1);
}

static int64_t operation_count(const packing *state)
{
    return state->operations.first_held + (int64_t)state->operations.held.count;
}

/* An interrupted call's operation began with its first part. Rows stay in the order of posting,
 * so it can be given that part only if no other was posted since. */
__attribute__((noinline)) static void post_earlier(packing *state, int32_t thread)
{
    mt_op_row *row = &state->operations.held.rows[state->operations.held.count - 1];
    row->flags &= ~MT_OP_INTERRUPTED;
    if (state->interrupted.thread == thread && row->call != MT_NO_CALL &&
        state->interrupted.operations == operation_count(state) - 1) {
        row->call = state->interrupted.call;
        state->interrupted.operations++;
    }
}

static mt_status add_op(packing *state, const mt_record *record)
{
    MT_TRY(mt_operations_add(&state->operations, record->type, &record->op,
                             state->latest_call[record->thread] - 1));
    if (record->type == MT_RECORD_DONE && record->op.flags & MT_OP_INTERRUPTED)
        post_earlier(state, record->thread);
    return MT_OK;
}

static mt_status put_record(packing *state, mt_record_type type, const mt_record *record)
{
    if (type == MT_RECORD_CALL_PART && record->rare->head.boundary && !record->rare->span.depth) {
        state->interrupted.thread = record->thread;
        state->interrupted.call = state->call_count;
        state->interrupted.operations = operation_count(state);
    }
    if (mt_record_is_call(type))
        return record->are_repeats ? MT_OK : add_call(state, record);
    if (mt_record_is_op(type))
        return add_op(state, record);
    if (type == MT_RECORD_SAMPLE)
        return add_sample(state, record->rare);
    if (mt_record_has_frame(type) && mt_spool_has_stacks(&state->spool))
        return add_stack(state, record->rare);
    if (type == MT_RECORD_FILE_USE)
        return add_file_use(state, record->rare);
    return type == MT_RECORD_VISIT ? add_visit(state, record->rare) : MT_OK;
}

static mt_status add_record(packing *state, mt_walk *walk, mt_record_type type)
{
    mt_record record = {0};
    return mt_walk_take(walk, type, &record) ? put_record(state, type, &record) : MT_OK;
}

static mt_status add_thinned_records(packing *state)
{
    mt_walk walk;
    mt_gap_filter filter = {.walk = &walk, .operations = &state->operations};
    mt_status status = mt_walk_start(&walk, &state->spool);
    for (mt_record_type type; status == MT_OK && mt_walk_peek(&walk, &type);) {
        mt_record record = {0};
        bool is_kept;
        status = mt_gap_filter_take(&filter, type, &record, &is_kept);
        if (status == MT_OK && is_kept)
            status = put_record(state, type, &record);
    }
    return mt_walk_end(&walk, mt_gap_filter_end(&filter, status));
}

/* The common types are given as constants, so that each gets code of its own. */
__attribute__((flatten, noinline)) static mt_status add_records(packing *state)
{
    mt_walk walk;
    mt_status status = mt_walk_start(&walk, &state->spool);
    for (mt_record_type type; status == MT_OK && mt_walk_peek(&walk, &type);) {
        if (type == MT_RECORD_CALL)
            status = add_record(state, &walk, MT_RECORD_CALL);
        else if (type == MT_RECORD_POST)
            status = add_record(state, &walk, MT_RECORD_POST);
        else if (type == MT_RECORD_COMPLETE)
            status = add_record(state, &walk, MT_RECORD_COMPLETE);
        else if (type == MT_RECORD_DONE)
            status = add_record(state, &walk, MT_RECORD_DONE);
        else
            status = add_record(state, &walk, type);
    }
    return mt_walk_end(&walk, status);
}

/* A blocking call that never returned has still taken its place in a channel or a collective.
 * A visit that is open ends with the rank. */
static mt_status add_unfinished(packing *state)
{
    const mt_spool *spool = &state->spool;
    for (size_t i = 0; i < spool->lanes.count && spool->profile.info.timeline_end_ns < 0; i++) {
        mt_op ops[MT_MAX_AWAITED];
        const mt_lane *lane = &spool->lanes.rows[i];
        size_t count = mt_spool_is_in_call(spool, lane) && !mt_spool_ends_paused(spool)
                           ? mt_spool_awaited(spool, lane, ops)
                           : 0;
        for (const mt_op *op = ops; op < ops + count; op++)
            if (!op->request)
                MT_TRY(mt_operations_add(&state->operations, MT_RECORD_POST, op, MT_NO_CALL));
        for (size_t depth = mt_spool_open_visits(spool, lane); depth-- > 0;) {
            mt_rare_record visit = mt_spool_end_visit(spool, lane, depth);
            MT_TRY(add_visit(state, &visit));
        }
    }
    return MT_OK;
}

static mt_status write_trace(packing *state, const char *trace_path)
{
    state->latest_call = calloc((size_t)state->spool.bounds.threads, sizeof *state->latest_call);
    if (!state->latest_call)
        return mt_fail_memory();
    MT_TRY(mt_rank_create_from(state->spool.path, trace_path, &state->out));
    state->operations.writer = state->out.streams[MT_STREAM_OPERATIONS];
    state->interrupted.thread = -1;
    mt_status status = state->spool.is_thinned ? add_thinned_records(state) : add_records(state);
    if (status == MT_OK)
        status = mt_writer_append(state->out.streams[MT_STREAM_CALLS], state->calls,
                                  (size_t)state->call_count % MT_APPEND_ROWS);
    if (status == MT_OK)
        status = mt_spool_summarize(&state->spool);
    if (status == MT_OK)
        status = add_unfinished(state);
    if (status == MT_OK && mt_spool_has_stacks(&state->spool))
        status = mt_idle_blame(&state->spool.profile, &state->idle);
    if (status == MT_OK)
        status = mt_operations_finish(&state->operations);
    if (status == MT_OK)
        return mt_rank_commit(&state->out, &state->spool.profile);
    mt_file_close(state->out.file);
    return status;
}

static bool are_side_by_side(const char *spool_path, const char *trace_path)
{
    const char *dot = strrchr(spool_path, '.');
    size_t stem = dot ? (size_t)(dot - spool_path) : 0;
    return dot && !strncmp(spool_path, trace_path, stem) && !strcmp(trace_path + stem, ".h5");
}

mt_status mt_spool_pack(const char *spool_path, const char *trace_path)
{
    packing *state = calloc(1, sizeof *state);
    if (!state)
        return mt_fail_memory();
    mt_status status = mt_spool_open(&state->spool, spool_path);
    if (status == MT_OK)
        status = write_trace(state, trace_path);
    /* A damaged spool stays, in case a better copy or reader can get more out of it. */
    if (status == MT_OK && mt_checked_get(&state->spool.header.ending) != MT_ENDING_RUNNING &&
        !state->spool.profile.info.damaged && are_side_by_side(spool_path, trace_path))
        unlink(spool_path);
    mt_spool_close(&state->spool);
    mt_operations_free(&state->operations);
    free(state->idle.samples.rows);
    mt_hash_free(&state->files);
    free(state->latest_call);
    free(state);
    return status;
}
