#include "model/window/clip_regions.h"

#include <string.h>

#include "base/bisect.h"

typedef struct {
    int64_t start_ns;
    int64_t mpi_ns; /* of the thread, up to the end of this call */
} call_mark;

typedef struct mt_thread_calls {
    MT_ARRAY(call_mark) marks;
} thread_calls;

typedef MT_ARRAY(mt_visit_row) visit_list;

mt_status mt_region_find_ranges(mt_window_part *part, const char *name)
{
    mt_long_rows visits;
    mt_long_rows_open(&visits, part->file, MT_STREAM_VISITS, NULL);
    for (const mt_visit_row *visit; (visit = mt_long_rows_next(&visits));) {
        int64_t start_ns = MAX(visit->start_ns, part->span.start_ns);
        int64_t end_ns = MIN(mt_plus(visit->start_ns, visit->duration_ns), part->span.end_ns);
        if (start_ns < end_ns && strcmp(part->profile.regions.rows[visit->region].name, name) == 0)
            MT_TRY(MT_APPEND(&part->ranges, start_ns, end_ns));
    }
    return mt_long_rows_close(&visits);
}

mt_status mt_region_clip_open(mt_region_clip *clip, const mt_window_part *part)
{
    if (part->profile.regions.count == 0)
        return MT_OK;
    return mt_array_at(&clip->threads, part->profile.threads.count) ? MT_OK : mt_fail_memory();
}

mt_status mt_region_clip_take(mt_region_clip *clip, int32_t thread, mt_time_range call,
                              int64_t clipped_ns)
{
    if (clip->threads.count == 0)
        return MT_OK;
    thread_calls *calls = &clip->threads.rows[thread];
    int64_t before_ns = calls->marks.count ? calls->marks.rows[calls->marks.count - 1].mpi_ns : 0;
    return MT_APPEND(&calls->marks, call.start_ns, mt_plus(before_ns, clipped_ns));
}

/* In the calls that began before that time. */
static int64_t mpi_before(const thread_calls *calls, int64_t time_ns)
{
    size_t count = MT_BISECT(i, 0, calls->marks.count, calls->marks.rows[i].start_ns < time_ns);
    return count ? calls->marks.rows[count - 1].mpi_ns : 0;
}

static int by_region_thread_and_start(const void *first, const void *second)
{
    const mt_visit_row *a = first, *b = second;
    if (a->region != b->region)
        return MT_ORDER(a->region, b->region);
    if (a->thread != b->thread)
        return MT_ORDER(a->thread, b->thread);
    return a->start_ns != b->start_ns ? MT_ORDER(a->start_ns, b->start_ns)
                                      : MT_ORDER(a->depth, b->depth);
}

static mt_status list_visits(const mt_window_part *part, visit_list *list)
{
    mt_long_rows visits;
    mt_long_rows_open(&visits, part->file, MT_STREAM_VISITS, NULL);
    for (const mt_visit_row *visit; (visit = mt_long_rows_next(&visits));)
        if (mt_ranges_overlap(&part->ranges, visit->start_ns,
                              mt_plus(visit->start_ns, MAX(visit->duration_ns, 1))) > 0)
            MT_TRY(MT_APPEND(list, visit->start_ns, visit->duration_ns, visit->region,
                             visit->thread, visit->depth));
    MT_SORT(list, by_region_thread_and_start);
    return mt_long_rows_close(&visits);
}

/* A region inside itself is timed once. */
static void add_up(const mt_region_clip *clip, mt_window_part *part, const visit_list *visits)
{
    const mt_visit_row *outer = NULL;
    MT_EACH (visit, visits) {
        mt_region_row *region = &part->profile.regions.rows[visit->region];
        const thread_calls *calls = &clip->threads.rows[visit->thread];
        int64_t end_ns = mt_plus(visit->start_ns, visit->duration_ns);
        region->calls += mt_ranges_have(&part->ranges, visit->start_ns);
        if (outer && outer->region == visit->region && outer->thread == visit->thread &&
            end_ns <= mt_plus(outer->start_ns, outer->duration_ns))
            continue;
        outer = visit;
        mt_add(&region->duration_ns, mt_ranges_overlap(&part->ranges, visit->start_ns, end_ns));
        mt_add(&region->mpi_ns, mpi_before(calls, end_ns) - mpi_before(calls, visit->start_ns));
    }
}

mt_status mt_region_clip_finish(mt_region_clip *clip, mt_window_part *part)
{
    if (clip->threads.count == 0)
        return MT_OK;
    MT_EACH (region, &part->profile.regions)
        *region = (mt_region_row){.name = region->name};
    visit_list visits = {0};
    mt_status status = list_visits(part, &visits);
    if (status == MT_OK)
        add_up(clip, part, &visits);
    free(visits.rows);
    return status;
}

void mt_region_clip_close(mt_region_clip *clip)
{
    MT_EACH (thread, &clip->threads)
        free(thread->marks.rows);
    free(clip->threads.rows);
}
