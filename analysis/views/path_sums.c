#include "views/path_sums.h"

#include <string.h>

#include "base/rows.h"
#include "model/callers.h"
#include "model/shapes.h"

static bool counts(const mt_job *job, const mt_job_path *path)
{
    return path->duration_ns > 0 &&
           !job->functions.rows[job->sites.rows[path->site].function].outside_wall;
}

static int by_key(const void *first, const void *second)
{
    const mt_path_sum *a = first, *b = second;
    return a->function != b->function ? MT_ORDER(a->function, b->function)
                                      : MT_ORDER(a->key, b->key);
}

static int by_falling_time(const void *first, const void *second)
{
    const mt_path_sum *a = first, *b = second;
    return a->sum.duration_ns != b->sum.duration_ns
               ? MT_ORDER(b->sum.duration_ns, a->sum.duration_ns)
               : by_key(a, b);
}

static void add(mt_path_sum *total, mt_path_sum more)
{
    if (more.largest_ns > total->largest_ns) {
        mt_path_sum less = *total;
        *total = more;
        more = less;
    }
    mt_add(&total->sum.duration_ns, more.sum.duration_ns);
    mt_add(&total->sum.estimated_ns, more.sum.estimated_ns);
    mt_add(&total->sum.wait_ns, more.sum.wait_ns);
}

/* Time whose path was never seen is told apart by its site, and a caller without lines by what it
 * called. */
static int64_t key_of(const mt_job *job, const mt_job_path *path, const mt_shapes *shapes)
{
    if (path->frame < 0 || path->caller < 0)
        return -1 - (int64_t)path->site;
    if (shapes)
        return mt_shape_of(shapes, path->frame);
    const mt_job_frame *caller = &job->frames.rows[path->caller];
    int32_t entry = caller->line > 0 ? MT_NO_FRAME : mt_path_layer_entry(job, path);
    int32_t place = entry < 0 ? caller->line : -1 - job->frames.rows[entry].routine;
    return (int64_t)caller->routine << 32 | (uint32_t)place;
}

static mt_status sum_up(const mt_job *job, const mt_shapes *shapes, mt_path_sums *sums)
{
    MT_EACH (path, &job->paths)
        if (counts(job, path))
            MT_TRY(MT_APPEND(sums, job->sites.rows[path->site].function, key_of(job, path, shapes),
                             *path, path->duration_ns));
    MT_SORT(sums, by_key);
    size_t kept = 0;
    MT_EACH (each, sums)
        if (kept > 0 && by_key(&sums->rows[kept - 1], each) == 0)
            add(&sums->rows[kept - 1], *each);
        else
            sums->rows[kept++] = *each;
    sums->count = kept;
    MT_SORT(sums, by_falling_time);
    return MT_OK;
}

mt_status mt_path_sums_by_stack(const mt_job *job, mt_path_sums *sums)
{
    mt_shapes shapes = {0};
    mt_status status = mt_shapes_update(&shapes, job);
    if (status == MT_OK)
        status = sum_up(job, &shapes, sums);
    mt_shapes_free(&shapes);
    return status;
}

mt_status mt_path_sums_by_caller(const mt_job *job, mt_path_sums *sums)
{
    return sum_up(job, NULL, sums);
}

bool mt_paths_have_layer(const mt_job *job)
{
    int64_t all_ns = 0, layered_ns = 0;
    MT_EACH (path, &job->paths) {
        if (!counts(job, path))
            continue;
        mt_add(&all_ns, path->duration_ns);
        if (path->frame >= 0 && path->caller >= 0 &&
            strcmp(job->routines.rows[job->frames.rows[path->caller].routine].name,
                   job->sites.rows[path->site].place.caller) != 0 &&
            path->caller != path->frame)
            mt_add(&layered_ns, path->duration_ns);
    }
    return layered_ns > all_ns / 5;
}
