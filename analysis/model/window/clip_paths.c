#include "model/window/clip_paths.h"

typedef struct {
    int64_t short_ns; /* the window's time that has no path of its own */
    double weight;    /* of the whole run's paths that have not had their share yet */
} site_rest;

static int by_start(const void *a, const void *b)
{
    return MT_ORDER(((const mt_call_path_row *)a)->start_ns,
                    ((const mt_call_path_row *)b)->start_ns);
}

mt_status mt_path_clip_open(mt_path_clip *clip, const mt_window_part *part)
{
    mt_long_rows paths;
    mt_long_rows_open(&paths, part->file, MT_STREAM_CALL_PATHS, NULL);
    for (const mt_call_path_row *path; (path = mt_long_rows_next(&paths));)
        if (path->start_ns < part->span.end_ns)
            MT_TRY(MT_APPEND(&clip->calls, path->start_ns, path->thread, path->frame));
    MT_SORT(&clip->calls, by_start);
    return mt_long_rows_close(&paths);
}

mt_status mt_path_clip_take(mt_path_clip *clip, const mt_call_row *call, int64_t clipped_ns)
{
    const mt_call_path_row *paths = clip->calls.rows;
    while (clip->next < clip->calls.count && paths[clip->next].start_ns < call->start_ns)
        clip->next++;
    for (size_t i = clip->next; i < clip->calls.count && paths[i].start_ns == call->start_ns; i++)
        if (paths[i].thread == call->thread)
            return MT_APPEND(&clip->found, call->site, paths[i].frame, clipped_ns, 0);
    return MT_OK;
}

static double weight_of(const mt_site_path_row *path)
{
    return (double)MAX(path->frame < 0 ? path->duration_ns : path->estimated_ns, 0);
}

static mt_status share_out(mt_path_clip *clip, const mt_profile *profile, site_rest *rests)
{
    for (size_t site = 0; site < profile->sites.count; site++)
        rests[site].short_ns = profile->sites.rows[site].duration_ns;
    MT_EACH (path, &clip->found)
        rests[path->site].short_ns -= path->duration_ns;
    MT_EACH (path, &profile->site_paths)
        rests[path->site].weight += weight_of(path);
    MT_EACH (path, &profile->site_paths) {
        site_rest *rest = &rests[path->site];
        double weight = weight_of(path);
        if (weight == 0 || rest->short_ns <= 0)
            continue;
        int64_t part_ns = weight >= rest->weight
                              ? rest->short_ns
                              : (int64_t)((double)rest->short_ns * weight / rest->weight);
        rest->short_ns -= part_ns;
        rest->weight -= weight;
        MT_TRY(MT_APPEND(&clip->found, path->site, path->frame, part_ns,
                         path->frame < 0 ? 0 : part_ns));
    }
    for (size_t site = 0; site < profile->sites.count; site++)
        if (rests[site].short_ns > 0)
            MT_TRY(MT_APPEND(&clip->found, (int32_t)site, MT_NO_FRAME, rests[site].short_ns, 0));
    return MT_OK;
}

mt_status mt_path_clip_finish(mt_path_clip *clip, mt_profile *profile)
{
    if (profile->site_paths.count == 0)
        return MT_OK;
    site_rest *rests = calloc(profile->sites.count + 1, sizeof *rests);
    mt_status status = rests ? share_out(clip, profile, rests) : mt_fail_memory();
    free(rests);
    MT_TRY(status);
    profile->site_paths.count = 0;
    MT_EACH (path, &clip->found)
        MT_TRY(MT_APPEND(&profile->site_paths, path->site, path->frame, path->duration_ns,
                         path->estimated_ns));
    return MT_OK;
}

void mt_path_clip_close(mt_path_clip *clip)
{
    free(clip->calls.rows);
    free(clip->found.rows);
}
