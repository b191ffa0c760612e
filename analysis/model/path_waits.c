#include "model/path_waits.h"

#include "base/rows.h"

static int by_site_and_frame(const void *first, const void *second)
{
    const mt_job_path *a = first, *b = second;
    return a->site != b->site ? MT_ORDER(a->site, b->site) : MT_ORDER(a->frame, b->frame);
}

/* The time of the calls whose own path was not recorded. */
static double short_ns(const mt_job_path *path)
{
    int64_t left_ns = MAX(path->duration_ns - path->wait_ns, 0);
    return (double)(path->frame < 0 ? left_ns : MIN(path->estimated_ns, left_ns));
}

static double whole_ns(const mt_job_path *path)
{
    return (double)path->duration_ns;
}

/* False if the paths have no weight. */
static bool share_out(int64_t wait_ns, mt_job_path *paths, size_t count,
                      double (*weigh)(const mt_job_path *))
{
    double left = 0;
    for (size_t i = 0; i < count; i++)
        left += weigh(&paths[i]);
    if (left == 0)
        return false;
    for (size_t i = 0; i < count && left > 0; i++) {
        double weight = weigh(&paths[i]);
        int64_t part_ns = weight >= left ? wait_ns : (int64_t)((double)wait_ns * weight / left);
        mt_add(&paths[i].wait_ns, part_ns);
        wait_ns -= part_ns;
        left -= weight;
    }
    return true;
}

/* Returns the first row of the timeline's that is of a later site. */
static size_t add_site(const mt_timeline *timeline, size_t next, mt_job_path *paths, size_t count)
{
    int64_t unplaced_ns = 0;
    for (; next < timeline->path_waits.count; next++) {
        const mt_path_wait_row *wait = &timeline->path_waits.rows[next];
        if (wait->site > paths->site)
            break;
        if (wait->site < paths->site)
            continue;
        mt_job_path key = {.site = wait->site, .frame = wait->frame};
        mt_job_path *path =
            wait->frame < 0 ? NULL : bsearch(&key, paths, count, sizeof key, by_site_and_frame);
        mt_add(path ? &path->wait_ns : &unplaced_ns, wait->wait_ns);
    }
    if (!share_out(unplaced_ns, paths, count, short_ns))
        share_out(unplaced_ns, paths, count, whole_ns);
    return next;
}

void mt_paths_add_waits(mt_job *job)
{
    MT_SORT(&job->paths, by_site_and_frame);
    if (job->timeline.totals.traced_ranks == 0)
        return;
    MT_EACH (path, &job->paths)
        path->wait_ns = 0;
    mt_job_path *paths = job->paths.rows;
    for (size_t first = 0, end = 0, next = 0; first < job->paths.count; first = end) {
        while (end < job->paths.count && paths[end].site == paths[first].site)
            end++;
        next = add_site(&job->timeline, next, paths + first, end - first);
    }
}
