#include "views/charts/counts.h"

#include <math.h>

struct mt_count_reading {
    int64_t time_ns, value;
    int32_t owner, event;
};

typedef struct {
    struct {
        int32_t thread, event;
    } key;
    int64_t time_ns, value;
    bool is_read;
} latest;

typedef struct {
    mt_row_walk walk;
    mt_counts *counts;
    const mt_chart_trace *trace;
    int32_t node;
    int32_t *events; /* the job's, or MT_ABSENT */
    MT_HASH_MAP(latest) readings;
} reading;

static double step_ns(const mt_counts *counts)
{
    return (double)(counts->span.to_ns - counts->span.from_ns) / (double)counts->steps;
}

/* An owner's series follow each other, so the search is short. */
static mt_count_series *series_of(mt_counts *counts, int32_t event, int32_t owner)
{
    for (size_t i = counts->series.count; i > 0 && counts->series.rows[i - 1].owner == owner; i--)
        if (counts->series.rows[i - 1].event == event)
            return &counts->series.rows[i - 1];
    double *values = calloc(2 * counts->steps, sizeof *values);
    mt_count_series *made = values ? mt_array_push(&counts->series) : NULL;
    if (made)
        *made = (mt_count_series){event, owner, values, values + counts->steps};
    else
        free(values);
    return made;
}

/* What was counted between two readings is taken to have come evenly. */
static mt_status spread(mt_counts *counts, const mt_job *job, const struct mt_count_reading *before,
                        const struct mt_count_reading *now)
{
    double width_ns = step_ns(counts);
    double from_ns = (double)before->time_ns - (double)counts->span.from_ns;
    double to_ns = (double)now->time_ns - (double)counts->span.from_ns;
    if (to_ns <= MAX(from_ns, 0) || before->time_ns >= counts->span.to_ns)
        return MT_OK;
    mt_count_series *series = series_of(counts, now->event, now->owner);
    if (!series)
        return mt_fail_memory();
    double per_ns = job->events.rows[now->event].flags & MT_EVENT_GAUGE
                        ? (double)now->value
                        : MAX((double)now->value - (double)before->value, 0) / (to_ns - from_ns);
    for (size_t i = (size_t)(MAX(from_ns, 0) / width_ns);
         i < counts->steps && (double)i * width_ns < to_ns; i++) {
        double part_ns =
            MIN(to_ns, (double)(i + 1) * width_ns) - MAX(from_ns, (double)i * width_ns);
        series->amounts[i] += per_ns * part_ns;
        series->covered_ns[i] += part_ns;
    }
    return MT_OK;
}

/* Of a node's readings it keeps about two a step, and the nearest beyond each end of the span. */
static mt_status keep_node_reading(const reading *in, const latest *last,
                                   const struct mt_count_reading *now)
{
    mt_counts *counts = in->counts;
    if (now->time_ns < counts->span.from_ns ||
        (last->is_read && last->time_ns > counts->span.to_ns))
        return MT_OK;
    if (last->is_read && last->time_ns < counts->span.from_ns)
        MT_TRY(
            MT_APPEND(&counts->node_readings, last->time_ns, last->value, now->owner, now->event));
    return MT_APPEND(&counts->node_readings, now->time_ns, now->value, now->owner, now->event);
}

static mt_status take(mt_row_walk *walk, const void *row)
{
    reading *in = (reading *)walk;
    const mt_sample_row *sample = row;
    bool is_of_node = sample->thread == MT_WHOLE_NODE;
    struct mt_count_reading now = {mt_job_time_ns(in->trace->clock, sample->time_ns), sample->value,
                                   is_of_node ? in->node : in->trace->profile.info.rank,
                                   in->events[sample->event]};
    if (now.event == MT_ABSENT)
        return MT_OK;
    latest *last = mt_hash_at(&in->readings, {sample->thread, now.event});
    if (!last)
        return mt_fail_memory();
    double least_ns =
        is_of_node && last->time_ns >= in->counts->span.from_ns ? step_ns(in->counts) / 2 : 0;
    if (last->is_read && (double)now.time_ns - (double)last->time_ns <= least_ns)
        return MT_OK;
    if (is_of_node)
        MT_TRY(keep_node_reading(in, last, &now));
    else if (last->is_read)
        MT_TRY(spread(in->counts, in->trace->job,
                      &(struct mt_count_reading){last->time_ns, .value = last->value}, &now));
    *last = (latest){last->key, now.time_ns, now.value, true};
    return MT_OK;
}

/* The bytes on the wire have a chart of their own, and an event that stayed 0 needs none. */
static int32_t shown_event(const mt_job *job, const char *name)
{
    MT_EACH (event, &job->events)
        if (strcmp(event->name, name) == 0 && event->max > 0 &&
            !(event->flags & (MT_EVENT_SENT | MT_EVENT_RECEIVED)))
            return (int32_t)(event - job->events.rows);
    return MT_ABSENT;
}

mt_status mt_counts_add(mt_counts *counts, const mt_chart_trace *trace)
{
    const mt_profile *profile = &trace->profile;
    reading in = {{.take = take},
                  counts,
                  trace,
                  (int32_t)(trace->clock - trace->job->timeline.clocks.rows),
                  .events = calloc(profile->events.count + 1, sizeof *in.events)};
    if (!in.events)
        return mt_fail_memory();
    for (size_t i = 0; i < profile->events.count; i++)
        in.events[i] = shown_event(trace->job, profile->events.rows[i].name);
    mt_status status = mt_row_walk_run(&in.walk, trace->file, &mt_rank_streams[MT_STREAM_SAMPLES]);
    if (status == MT_OK)
        status = mt_row_walk_run(&in.walk, trace->file, &mt_rank_streams[MT_STREAM_NODE_SAMPLES]);
    mt_hash_free(&in.readings);
    free(in.events);
    return status;
}

static int by_series_and_time(const void *first, const void *second)
{
    const struct mt_count_reading *a = first, *b = second;
    if (a->owner != b->owner)
        return MT_ORDER(a->owner, b->owner);
    return a->event != b->event ? MT_ORDER(a->event, b->event) : MT_ORDER(a->time_ns, b->time_ns);
}

mt_status mt_counts_finish(mt_counts *counts, const mt_job *job)
{
    MT_SORT(&counts->node_readings, by_series_and_time);
    MT_EACH (now, &counts->node_readings)
        if (now > counts->node_readings.rows && now[-1].owner == now->owner &&
            now[-1].event == now->event)
            MT_TRY(spread(counts, job, now - 1, now));
    return MT_OK;
}

double mt_counts_value(const mt_counts *counts, const mt_job *job, const mt_count_series *series,
                       size_t step)
{
    double covered_ns = MIN(series->covered_ns[step], step_ns(counts));
    if (covered_ns <= 0)
        return NAN;
    bool is_level = job->events.rows[series->event].flags & MT_EVENT_GAUGE;
    return series->amounts[step] / covered_ns * (is_level ? 1 : 1e9);
}

void mt_counts_free(mt_counts *counts)
{
    MT_EACH (series, &counts->series)
        free(series->amounts);
    free(counts->series.rows);
    free(counts->node_readings.rows);
}
