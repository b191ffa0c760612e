#include "model/rates.h"

#include <math.h>
#include <string.h>

#include "base/rows.h"

enum {
    MAX_STEPS = 200,
    MAX_ROWS = 400000, /* thousands of nodes get fewer steps */
    BATCH_ROWS = 256,
};

typedef struct {
    int64_t time_ns, value;
} point;

/* One counter of one node. */
typedef struct mt_series {
    int32_t node, event;
    MT_ARRAY(point) points;
} series;

static int by_time(const void *first, const void *second)
{
    const point *a = first, *b = second;
    return a->time_ns != b->time_ns ? MT_ORDER(a->time_ns, b->time_ns)
                                    : MT_ORDER(a->value, b->value);
}

/* How many points a series keeps. The largest jobs get fewer, to bound the memory of all. */
static size_t most_points(int32_t world_size)
{
    return (size_t)MAX(MIN(2000000 / world_size, 8000), 200);
}

/* Keeps the first and the last point of each slice of time. Slices are aligned powers of two, so
 * thinning again and again loses no more than thinning once. */
static void thin(series *line, size_t most)
{
    MT_SORT(&line->points, by_time);
    point *points = line->points.rows;
    size_t count = line->points.count, kept = 1;
    if (count <= most)
        return;
    int shift = 0;
    while (mt_minus(points[count - 1].time_ns >> shift, points[0].time_ns >> shift) >=
           (int64_t)most / 2)
        shift++;
    for (size_t i = 1; i < count; i++) {
        int64_t slice = points[i].time_ns >> shift;
        if (slice != points[kept - 1].time_ns >> shift || i + 1 == count ||
            slice != points[i + 1].time_ns >> shift)
            points[kept++] = points[i];
    }
    line->points.count = kept;
}

static mt_status add_point(series *line, const mt_sample_row *reading, int32_t world_size)
{
    if (line->points.count >= 2 * most_points(world_size))
        thin(line, most_points(world_size));
    return MT_APPEND(&line->points, reading->time_ns, MAX(reading->value, 0));
}

static mt_status read_series(mt_reader *reader, const mt_profile *profile, mt_rates *by_event)
{
    mt_sample_row batch[BATCH_ROWS];
    for (size_t count = BATCH_ROWS; count == BATCH_ROWS;) {
        MT_TRY(mt_reader_read(reader, batch, BATCH_ROWS, &count));
        for (const mt_sample_row *row = batch; row < batch + count; row++) {
            if (!(profile->events.rows[row->event].flags & (MT_EVENT_SENT | MT_EVENT_RECEIVED)))
                continue;
            series *line = mt_array_at(&by_event->series, (size_t)row->event);
            if (!line)
                return mt_fail_memory();
            line->event = row->event;
            MT_TRY(add_point(line, row, profile->info.world_size));
        }
    }
    return MT_OK;
}

static mt_status flatten(mt_rates *by_event, int32_t world_size, mt_readings *readings)
{
    MT_EACH (line, &by_event->series) {
        thin(line, most_points(world_size));
        MT_EACH (at, &line->points)
            MT_TRY(MT_APPEND(readings, .time_ns = at->time_ns, .value = at->value,
                             .thread = MT_WHOLE_NODE, .event = line->event));
    }
    return MT_OK;
}

mt_status mt_rates_read(mt_file *file, const mt_profile *profile, mt_readings *readings)
{
    bool wanted = false;
    MT_EACH (event, &profile->events)
        wanted |= (event->flags & (MT_EVENT_SENT | MT_EVENT_RECEIVED)) != 0;
    if (!wanted)
        return MT_OK;
    mt_reader *reader;
    MT_TRY(mt_reader_open(file, &mt_rank_streams[MT_STREAM_NODE_SAMPLES], "time_ns,value,event",
                          &reader));
    mt_rates by_event = {0};
    mt_status status = read_series(reader, profile, &by_event);
    mt_reader_close(reader);
    if (status == MT_OK)
        status = flatten(&by_event, profile->info.world_size, readings);
    mt_rates_free(&by_event);
    return status;
}

mt_status mt_rates_add(mt_rates *rates, int32_t node, int32_t event, const mt_sample_row *reading)
{
    size_t row;
    MT_TRY(mt_index_find(&rates->index, &row, "%d %d", node, event));
    if (row == rates->series.count)
        MT_TRY(MT_APPEND(&rates->series, .node = node, .event = event));
    return add_point(&rates->series.rows[row], reading, rates->world_size);
}

/* The smallest of 1, 2, 5, 10, 20... ms that covers the span in that many steps. */
static int64_t round_step_ns(int64_t span_ns, int64_t steps)
{
    for (int64_t decade_ns = 1000000;; decade_ns *= 10)
        for (int factor = 1; factor <= 5; factor += factor == 1 ? 1 : 3)
            if (factor * decade_ns > span_ns / steps)
                return factor * decade_ns;
}

/* *next is the first point that was later than the time asked for before. */
static int64_t value_at(const series *line, int64_t time_ns, size_t *next)
{
    const point *points = line->points.rows;
    while (*next < line->points.count && points[*next].time_ns <= time_ns)
        ++*next;
    if (*next == 0 || *next == line->points.count)
        return points[*next ? *next - 1 : 0].value;
    const point *a = &points[*next - 1], *b = &points[*next];
    long double part =
        (long double)mt_minus(time_ns, a->time_ns) / mt_minus(b->time_ns, a->time_ns);
    return a->value + (int64_t)(part * (b->value - a->value));
}

/* What was counted before time 0 goes to the first step, so that the steps add up to the total. */
static void spread(const series *line, uint32_t flags, mt_job_rate *job_steps,
                   mt_job_rate *node_steps, size_t steps)
{
    size_t next = 0;
    int64_t before = 0;
    for (size_t i = 0; i < steps; i++) {
        int64_t end_ns = mt_plus(job_steps[i].start_ns, job_steps[i].duration_ns);
        int64_t value = MAX(value_at(line, end_ns, &next), before);
        bool sent = flags & MT_EVENT_SENT;
        mt_add(sent ? &job_steps[i].bytes_sent : &job_steps[i].bytes_received, value - before);
        mt_add(sent ? &node_steps[i].bytes_sent : &node_steps[i].bytes_received, value - before);
        before = value;
    }
}

static mt_status add_steps(mt_job *job, int32_t node, int64_t span_ns, int64_t step_ns)
{
    for (int64_t start_ns = 0; start_ns < span_ns; start_ns = mt_plus(start_ns, step_ns))
        MT_TRY(MT_APPEND(&job->rates, node, start_ns, MIN(step_ns, span_ns - start_ns), MT_ABSENT,
                         MT_ABSENT));
    return MT_OK;
}

static int by_node(const void *first, const void *second)
{
    const series *a = first, *b = second;
    return a->node != b->node ? MT_ORDER(a->node, b->node) : MT_ORDER(a->event, b->event);
}

mt_status mt_rates_finish(mt_rates *rates, mt_job *job)
{
    if (job->timeline.clocks.count < job->nodes.count)
        return MT_OK;
    int64_t span_ns = 0;
    MT_SORT(&rates->series, by_node);
    MT_EACH (line, &rates->series) {
        MT_SORT(&line->points, by_time);
        MT_EACH (at, &line->points) {
            at->time_ns = mt_job_time_ns(&job->timeline.clocks.rows[line->node], at->time_ns);
            span_ns = MAX(span_ns, at->time_ns);
        }
    }
    if (span_ns == 0)
        return MT_OK;
    int64_t most_steps = MAX(MIN(MAX_STEPS, MAX_ROWS / (int64_t)job->nodes.count), 10);
    int64_t step_ns = round_step_ns(span_ns, most_steps);
    MT_TRY(add_steps(job, MT_WHOLE_JOB, span_ns, step_ns));
    size_t steps = job->rates.count;
    MT_EACH (line, &rates->series) {
        if (line == rates->series.rows || line->node != line[-1].node)
            MT_TRY(add_steps(job, line->node, span_ns, step_ns));
        spread(line, job->events.rows[line->event].flags, job->rates.rows,
               job->rates.rows + job->rates.count - steps, steps);
    }
    return MT_OK;
}

void mt_rates_free(mt_rates *rates)
{
    MT_EACH (line, &rates->series)
        free(line->points.rows);
    free(rates->series.rows);
    mt_index_free(&rates->index);
}
