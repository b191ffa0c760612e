#include "jobs/series.h"

#include <string.h>

#include "jobs/median.h"

static int compare_series(const mt_listed_job *a, const mt_listed_job *b)
{
    return MT_ORDER(a->summary.numbers.ranks, b->summary.numbers.ranks)
               ?: strcmp(a->user, b->user)
                      ?: strcmp(a->summary.texts.command, b->summary.texts.command);
}

static int by_series_and_start(const void *first, const void *second)
{
    const mt_listed_job *a = *(const mt_listed_job *const *)first;
    const mt_listed_job *b = *(const mt_listed_job *const *)second;
    return compare_series(a, b)
               ?: MT_ORDER(a->summary.numbers.start_epoch_ns, b->summary.numbers.start_epoch_ns);
}

mt_status mt_series_each(const mt_listing *listing, mt_series_visit *visit, void *context)
{
    const mt_listed_job **runs = calloc(listing->jobs.count + 1, sizeof(const mt_listed_job *));
    double *room = calloc(2 * listing->jobs.count + 1, sizeof *room);
    mt_status status = runs && room ? MT_OK : mt_fail_memory();
    size_t count = 0;
    MT_EACH (job, &listing->jobs)
        if (runs && job->summary.numbers.is_complete && job->summary.numbers.wall_ns > 0 &&
            !job->had_slow_node)
            runs[count++] = job;
    if (count)
        qsort(runs, count, sizeof(const mt_listed_job *), by_series_and_start);
    for (size_t first = 0, end = 0; status == MT_OK && first < count; first = end) {
        while (end < count && !compare_series(runs[first], runs[end]))
            end++;
        status = visit(context, runs + first, end - first, room);
    }
    free(runs);
    free(room);
    return status;
}

double mt_series_median_ns(const mt_listed_job *const *runs, size_t count, double *room)
{
    for (size_t i = 0; i < count; i++)
        room[i] = (double)runs[i]->summary.numbers.wall_ns;
    return mt_median(room, count);
}
