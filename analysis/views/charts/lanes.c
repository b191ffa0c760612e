#include "views/charts/lanes.h"

#include "views/charts/call_labels.h"
#include "views/charts/sample_order.h"

/* The blocks of calls for each of these. */
enum { CALLS_PER_VISIT = 10, CALLS_PER_SAMPLE = 2 };

typedef struct {
    mt_row_walk walk;
    const mt_chart_trace *trace;
    mt_span span;
    mt_lane *lane;
    mt_sample_order orders[MT_MAX_LANE_THREADS];
} reading;

static void choose_threads(const mt_profile *profile, mt_lane *lane)
{
    /* Those that call MPI come first; a worker has nothing to show but samples. */
    for (int pass = 0; pass < (profile->stacks.count ? 2 : 1); pass++)
        MT_EACH (thread, &profile->threads) {
            if (thread->role != (pass ? MT_THREAD_WORKER : MT_THREAD_CALLER))
                continue;
            if (lane->thread_count == MT_MAX_LANE_THREADS)
                lane->hides_threads = true;
            else
                lane->threads[lane->thread_count++] = (int32_t)(thread - profile->threads.rows);
        }
}

/* The thread's place in the lane, or MT_ABSENT. */
static int place_of(const mt_lane *lane, int32_t thread)
{
    for (size_t i = 0; i < lane->thread_count; i++)
        if (lane->threads[i] == thread)
            return (int)i;
    return MT_ABSENT;
}

static mt_block make_block(const reading *in, int64_t start_ns, int64_t inside_ns, int64_t gap_ns,
                           int32_t what)
{
    int64_t job_ns = mt_job_time_ns(in->trace->clock, start_ns);
    return (mt_block){.start_ns = job_ns,
                      .end_ns = mt_plus(job_ns, mt_plus(inside_ns, gap_ns)),
                      .inside_ns = inside_ns,
                      .count = 1,
                      .row = in->walk.index,
                      .longest_ns = inside_ns,
                      .what = what};
}

static mt_status add(const reading *in, mt_track *track, int32_t thread, mt_block block)
{
    if (block.end_ns < in->span.from_ns || block.start_ns > in->span.to_ns)
        return MT_OK;
    int place = place_of(in->lane, thread);
    return place == MT_ABSENT ? MT_OK : mt_track_add(track, (size_t)place, block);
}

static mt_status take_call(mt_row_walk *walk, const void *row)
{
    const reading *in = (reading *)walk;
    const mt_call_row *call = row;
    mt_block block = make_block(in, call->start_ns, call->duration_ns, call->gap_ns, call->site);
    block.count = MAX(call->polls, 1);
    walk->is_done = block.start_ns > in->span.to_ns;
    return add(in, &in->lane->calls, call->thread, block);
}

static mt_status take_unfinished(const reading *in)
{
    const mt_profile *profile = &in->trace->profile;
    MT_EACH (call, &profile->pending) {
        if (call->polls > 0 || (call > profile->pending.rows && call[-1].thread == call->thread))
            continue;
        mt_block block = make_block(in, call->start_ns, call->duration_ns, 0, call->site);
        block.count = MT_BLOCK_UNFINISHED;
        block.row = -1;
        MT_TRY(add(in, &in->lane->calls, call->thread, block));
    }
    return MT_OK;
}

static mt_status take_visit(mt_row_walk *walk, const void *row)
{
    const reading *in = (reading *)walk;
    const mt_visit_row *visit = row;
    if (visit->depth > 0)
        return MT_OK;
    return add(in, &in->lane->visits, visit->thread,
               make_block(in, visit->start_ns, visit->duration_ns, 0, visit->region));
}

static mt_status add_sample(const reading *in, const mt_stack_sample_row *sample)
{
    mt_block block = make_block(in, sample->start_ns, sample->duration_ns, 0, sample->frame);
    block.state = sample->state;
    return add(in, &in->lane->samples, sample->thread, block);
}

static mt_status take_sample(mt_row_walk *walk, const void *row)
{
    reading *in = (reading *)walk;
    mt_stack_sample_row placed;
    int place = place_of(in->lane, ((const mt_stack_sample_row *)row)->thread);
    return place != MT_ABSENT && mt_sample_order_pass(&in->orders[place], row, &placed)
               ? add_sample(in, &placed)
               : MT_OK;
}

static mt_status take_last_samples(reading *in)
{
    mt_stack_sample_row placed;
    for (size_t place = 0; place < in->lane->thread_count; place++)
        while (mt_sample_order_pass(&in->orders[place], NULL, &placed))
            MT_TRY(add_sample(in, &placed));
    return MT_OK;
}

/* The last call to begin before the span. With several threads, any earlier one may last into it.
 */
static mt_status find_first_call(const reading *in, int64_t *first)
{
    size_t callers = 0;
    MT_EACH (thread, &in->trace->profile.threads)
        callers += thread->role == MT_THREAD_CALLER;
    *first = 0;
    if (callers > 1 || in->span.from_ns <= in->lane->start_ns)
        return MT_OK;
    mt_reader *reader;
    MT_TRY(mt_reader_open(in->trace->file, &mt_rank_streams[MT_STREAM_CALLS], "start_ns", &reader));
    for (int64_t past = mt_reader_rows(reader); past - *first > 1;) {
        int64_t middle = *first + (past - *first) / 2;
        mt_call_row call;
        size_t count;
        mt_reader_seek(reader, middle);
        MT_TRY(mt_reader_read(reader, &call, 1, &count));
        bool is_before = mt_job_time_ns(in->trace->clock, call.start_ns) < in->span.from_ns;
        *(is_before ? first : &past) = middle;
    }
    mt_reader_close(reader);
    return MT_OK;
}

static mt_status read_stream(reading *in, mt_rank_stream stream,
                             mt_status (*take)(mt_row_walk *, const void *))
{
    in->walk = (mt_row_walk){.take = take};
    if (stream == MT_STREAM_CALLS)
        MT_TRY(find_first_call(in, &in->walk.first));
    return mt_row_walk_run(&in->walk, in->trace->file, &mt_rank_streams[stream]);
}

static mt_status label_others(const mt_chart_trace *trace, mt_lane *lane, size_t place,
                              mt_labels *labels)
{
    MT_EACH (block, &lane->visits.threads[place]) {
        mt_label label = {.frame = MT_NO_FRAME, .last_operation = MT_ABSENT};
        MT_TRY(mt_labels_name(labels, trace->profile.regions.rows[block->what].name, MT_ABSENT,
                              &label.name));
        MT_TRY(mt_labels_find(labels, label, &block->what));
    }
    MT_EACH (block, &lane->samples.threads[place]) {
        mt_label label = {block->state, mt_chart_trace_frame(trace, block->what),
                          .last_operation = MT_ABSENT};
        MT_TRY(mt_labels_find(labels, label, &block->what));
    }
    return MT_OK;
}

mt_status mt_lane_make(const mt_chart_trace *trace, mt_span span, size_t most, mt_labels *labels,
                       mt_lane *lane)
{
    const mt_rank_info *info = &trace->profile.info;
    int64_t span_ns = span.to_ns - span.from_ns;
    int64_t end_ns = info->timeline_end_ns >= 0 ? info->timeline_end_ns : info->end_ns;
    *lane = (mt_lane){mt_job_time_ns(trace->clock, info->start_ns),
                      mt_job_time_ns(trace->clock, end_ns), .calls = {most, .span_ns = span_ns},
                      .visits = {most / CALLS_PER_VISIT, .span_ns = span_ns},
                      .samples = {most / CALLS_PER_SAMPLE, .span_ns = span_ns}};
    reading in = {.trace = trace, .span = span, .lane = lane};
    choose_threads(&trace->profile, lane);
    MT_TRY(read_stream(&in, MT_STREAM_CALLS, take_call));
    MT_TRY(take_unfinished(&in));
    MT_TRY(read_stream(&in, MT_STREAM_VISITS, take_visit));
    MT_TRY(read_stream(&in, MT_STREAM_STACK_SAMPLES, take_sample));
    MT_TRY(take_last_samples(&in));
    for (size_t place = 0; place < lane->thread_count; place++)
        MT_TRY(label_others(trace, lane, place, labels));
    return mt_label_calls(trace, lane->threads, &lane->calls, labels);
}

void mt_lane_free(mt_lane *lane)
{
    mt_track_free(&lane->calls);
    mt_track_free(&lane->visits);
    mt_track_free(&lane->samples);
}
