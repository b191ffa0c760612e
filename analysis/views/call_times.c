#include "views/call_times.h"

#include <stdio.h>

/* In the terminal, rows below this share of all ranks' time are left out, after the first few,
 * or after the first where the program's own functions are listed. */
#define LEAST_SHARE 0.001
enum { ALWAYS_SHOWN = 3 };

static int by_falling_time(const void *first, const void *second)
{
    const mt_call_time *a = first, *b = second;
    if (a->duration_ns != b->duration_ns)
        return MT_ORDER(b->duration_ns, a->duration_ns);
    return a->row != b->row ? MT_ORDER(a->row, b->row) : a->is_unfinished - b->is_unfinished;
}

/* Adds to the row of that function or site. Its unfinished calls have the row after it. */
static mt_status count(mt_call_times *times, mt_call_time more)
{
    mt_call_time *time = mt_array_at(times, 2 * more.row + more.is_unfinished);
    if (!time)
        return mt_fail_memory();
    mt_add(&more.calls, time->calls);
    mt_add(&more.duration_ns, time->duration_ns);
    *time = more;
    return MT_OK;
}

/* A call has a row for each operation that it awaits. Polls have returned, and are counted. */
static mt_status count_unfinished(const mt_job *job, bool by_site, mt_call_times *times)
{
    MT_EACH (call, &job->pending) {
        if (call->polls > 0 || (call > job->pending.rows && call->rank == call[-1].rank &&
                                call->thread == call[-1].thread))
            continue;
        int32_t function = job->sites.rows[call->site].function;
        size_t row = (size_t)(by_site ? call->site : function);
        MT_TRY(count(times, (mt_call_time){row, function, 1, call->duration_ns, true}));
    }
    return MT_OK;
}

static mt_status finish(const mt_job *job, bool by_site, bool for_readers, mt_call_times *times)
{
    if (for_readers)
        MT_TRY(count_unfinished(job, by_site, times));
    size_t kept = 0;
    MT_EACH (time, times)
        if ((time->calls > 0 || time->duration_ns > 0) &&
            !(for_readers && job->functions.rows[time->function].outside_wall))
            times->rows[kept++] = *time;
    times->count = kept;
    MT_SORT(times, by_falling_time);
    return MT_OK;
}

mt_status mt_call_times_of_functions(const mt_job *job, bool for_readers, mt_call_times *times)
{
    MT_EACH (each, &job->functions) {
        size_t row = (size_t)(each - job->functions.rows);
        MT_TRY(
            count(times, (mt_call_time){row, (int32_t)row, each->calls, each->duration_ns, false}));
    }
    return finish(job, false, for_readers, times);
}

mt_status mt_call_times_of_sites(const mt_job *job, bool for_readers, mt_call_times *times)
{
    MT_EACH (each, &job->sites) {
        size_t row = (size_t)(each - job->sites.rows);
        MT_TRY(count(times,
                     (mt_call_time){row, each->function, each->calls, each->duration_ns, false}));
    }
    return finish(job, true, for_readers, times);
}

static bool has_room(const mt_report *report, size_t shown, int64_t duration_ns)
{
    return shown < report->top &&
           (shown < (report->hotspots.count ? 1 : ALWAYS_SHOWN) || report->top > MT_REPORT_TOP ||
            (double)duration_ns >= LEAST_SHARE * (double)report->sums.wall_ns);
}

mt_status mt_call_times_fill(const mt_report *report, mt_call_times_list *list, bool in_brief,
                             mt_status (*add)(const mt_report *, const mt_call_time *, mt_rows *),
                             mt_rows *rows)
{
    mt_call_times times = {0};
    mt_status status = list(report->job, rows->for_readers, &times);
    for (size_t i = 0; i < times.count && status == MT_OK; i++)
        if (!in_brief || has_room(report, i, times.rows[i].duration_ns))
            status = add(report, &times.rows[i], rows);
    free(times.rows);
    return status;
}

mt_phrase mt_call_time_name(const mt_job *job, const mt_call_time *time)
{
    mt_phrase name;
    snprintf(name.text, sizeof name.text, "%.400s%s", job->functions.rows[time->function].name,
             time->is_unfinished ? " (unfinished)" : "");
    return name;
}
