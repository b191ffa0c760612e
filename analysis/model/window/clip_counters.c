#include "model/window/clip_counters.h"

#include "base/bisect.h"

static int by_counter_and_time(const void *first, const void *second)
{
    const mt_sample_row *a = first, *b = second;
    if (a->thread != b->thread)
        return MT_ORDER(a->thread, b->thread);
    if (a->event != b->event)
        return MT_ORDER(a->event, b->event);
    return a->time_ns != b->time_ns ? MT_ORDER(a->time_ns, b->time_ns)
                                    : MT_ORDER(a->value, b->value);
}

void mt_readings_sort(mt_counter_readings *readings)
{
    MT_SORT(readings, by_counter_and_time);
}

static size_t count_before(const mt_counter_readings *readings, int32_t thread, int32_t event,
                           int64_t time_ns)
{
    mt_sample_row key = {.time_ns = time_ns, .value = INT64_MIN, .thread = thread, .event = event};
    return MT_BISECT(i, 0, readings->count, by_counter_and_time(&readings->rows[i], &key) < 0);
}

/* One counter's rows of the readings. */
typedef struct {
    const mt_counter_readings *all;
    int32_t thread, event;
    size_t first, end;
} series;

static series series_of(const mt_counter_readings *all, int32_t thread, int32_t event)
{
    return (series){all, thread, event, count_before(all, thread, event, INT64_MIN),
                    count_before(all, thread, event + 1, INT64_MIN)};
}

static size_t next_at(const series *line, int64_t time_ns)
{
    return count_before(line->all, line->thread, line->event, time_ns);
}

/* A counter begins at 0. */
static int64_t value_at(const series *line, int64_t time_ns)
{
    size_t next = next_at(line, time_ns);
    if (next == line->first)
        return 0;
    const mt_sample_row *a = &line->all->rows[next - 1], *b = a + 1;
    if (next == line->end)
        return a->value;
    long double part =
        (long double)mt_minus(time_ns, a->time_ns) / mt_minus(b->time_ns, a->time_ns);
    return mt_plus(a->value, (int64_t)(part * mt_minus(b->value, a->value)));
}

int64_t mt_readings_total(const mt_counter_readings *readings, int32_t thread, int32_t event,
                          bool is_gauge, const mt_ranges *ranges)
{
    series line = series_of(readings, thread, event);
    if (line.first == line.end)
        return -1;
    int64_t total = is_gauge ? -1 : 0;
    MT_EACH (range, ranges) {
        if (!is_gauge)
            mt_add(&total,
                   mt_minus(value_at(&line, range->end_ns), value_at(&line, range->start_ns)));
        for (size_t i = next_at(&line, range->start_ns);
             is_gauge && i < line.end && readings->rows[i].time_ns < range->end_ns; i++)
            total = MAX(total, readings->rows[i].value);
    }
    return total;
}

/* With each counter's last reading, which the stream may lack. */
static mt_status read_all(const mt_window_part *part, bool of_node, mt_counter_readings *readings)
{
    mt_long_rows rows;
    mt_long_rows_open(&rows, part->file, of_node ? MT_STREAM_NODE_SAMPLES : MT_STREAM_SAMPLES,
                      NULL);
    for (const mt_sample_row *row; (row = mt_long_rows_next(&rows));)
        MT_TRY(MT_APPEND(readings, row->time_ns, row->value, row->thread, row->event,
                         MT_BOUNDARY_NONE));
    MT_EACH (counter, &part->profile.counters)
        if ((counter->thread == MT_WHOLE_NODE) == of_node && counter->total >= 0 &&
            !(part->profile.events.rows[counter->event].flags & MT_EVENT_GAUGE))
            MT_TRY(MT_APPEND(readings, counter->time_ns, counter->total, counter->thread,
                             counter->event, MT_BOUNDARY_NONE));
    return mt_long_rows_close(&rows);
}

static mt_status clip_threads(mt_window_part *part, mt_counter_readings *readings)
{
    mt_profile *profile = &part->profile;
    MT_TRY(read_all(part, false, readings));
    MT_EACH (counter, &profile->counters)
        if (counter->thread != MT_WHOLE_NODE &&
            !(profile->events.rows[counter->event].flags & MT_EVENT_GAUGE))
            MT_TRY(MT_APPEND(
                readings,
                MAX(profile->threads.rows[counter->thread].start_ns, profile->info.start_ns), 0,
                counter->thread, counter->event, MT_BOUNDARY_NONE));
    mt_readings_sort(readings);
    MT_EACH (counter, &profile->counters) {
        if (counter->thread == MT_WHOLE_NODE)
            continue;
        counter->total = mt_readings_total(
            readings, counter->thread, counter->event,
            profile->events.rows[counter->event].flags & MT_EVENT_GAUGE, &part->ranges);
        counter->in_mpi = -1;
    }
    return MT_OK;
}

mt_status mt_clip_thread_counters(mt_window_part *part)
{
    mt_counter_readings readings = {0};
    mt_status status = clip_threads(part, &readings);
    free(readings.rows);
    return status;
}

static mt_status pick(const series *line, size_t row, mt_counter_readings *readings)
{
    if (row < line->first || row >= line->end)
        return MT_OK;
    const mt_sample_row *reading = &line->all->rows[row];
    return MT_APPEND(readings, reading->time_ns, reading->value, reading->thread, reading->event,
                     MT_BOUNDARY_NONE);
}

/* Those around each end of the span, the highest within it, and the last. */
static mt_status pick_readings(const series *line, mt_time_range span,
                               mt_counter_readings *readings)
{
    size_t first = next_at(line, span.start_ns), end = next_at(line, span.end_ns), highest = first;
    for (size_t i = first; i < end; i++)
        highest = line->all->rows[i].value > line->all->rows[highest].value ? i : highest;
    const size_t rows[] = {first - 1, first, highest, end - 1, end, line->end - 1};
    for (size_t i = 0; i < MT_COUNT(rows); i++)
        MT_TRY(pick(line, rows[i], readings));
    return MT_OK;
}

mt_status mt_clip_node_readings(const mt_window_part *part, mt_counter_readings *readings)
{
    mt_counter_readings all = {0};
    mt_status status = read_all(part, true, &all);
    mt_readings_sort(&all);
    for (size_t event = 0; event < part->profile.events.count && status == MT_OK; event++) {
        series line = series_of(&all, MT_WHOLE_NODE, (int32_t)event);
        status = pick_readings(&line, part->span, readings);
    }
    free(all.rows);
    return status;
}
