#include "model/timeline_input.h"

#include "base/rows.h"
#include "model/frame_index.h"

static mt_status make_ranks(mt_job_input *made, int32_t count)
{
    if (made->ranks)
        return MT_OK;
    made->input.ranks = made->ranks = calloc((size_t)count, sizeof *made->ranks);
    made->input.rank_count = made->ranks ? count : 0;
    return made->ranks ? MT_OK : mt_fail_memory();
}

mt_status mt_job_input_take_frames(mt_job_input *made, const mt_profile *profile, int32_t *frames)
{
    const mt_rank_info *info = &profile->info;
    mt_status status = make_ranks(made, info->world_size);
    if (status != MT_OK || info->rank >= made->input.rank_count || made->ranks[info->rank].frames) {
        free(frames);
        return status;
    }
    made->ranks[info->rank].frames = frames;
    made->ranks[info->rank].frame_count = profile->frames.count;
    return MT_OK;
}

static mt_status list_frames(mt_job_input *made, const mt_job *job)
{
    size_t count = made->input.frame_count = job->frames.count;
    made->input.frame_parents = made->frame_parents = calloc(count + 1, sizeof(int32_t));
    made->input.frame_routines = made->frame_routines = calloc(count + 1, sizeof(int32_t));
    if (!made->frame_parents || !made->frame_routines)
        return mt_fail_memory();
    for (size_t i = 0; i < count; i++) {
        made->frame_parents[i] = job->frames.rows[i].parent;
        made->frame_routines[i] = job->frames.rows[i].routine;
    }
    return MT_OK;
}

static mt_status list_regions(mt_job_input *made, const mt_job *job)
{
    int32_t *next = made->regions = calloc(job->rank_regions.count + 1, sizeof *next);
    if (!next)
        return mt_fail_memory();
    MT_EACH (region, &job->rank_regions) {
        mt_timeline_rank *input = &made->ranks[region->rank];
        if (input->region_count++ == 0)
            input->regions = next;
        *next++ = region->region;
    }
    return MT_OK;
}

mt_status mt_job_input_finish(mt_job_input *made, const mt_job *job)
{
    MT_TRY(make_ranks(made, job->info.ranks));
    made->input.node_count = (int32_t)job->nodes.count;
    MT_EACH (rank, &job->ranks) {
        char path[PATH_MAX];
        mt_timeline_rank *input = &made->ranks[rank->rank];
        mt_run_trace_path(&job->run, rank->rank, path);
        if (!(input->path = mt_pool_copy(&made->texts, path, sizeof path)))
            return mt_fail_memory();
        input->node = rank->node;
        input->group = rank->group;
        input->site_count = (size_t)rank->sites;
        input->sites = rank->sites ? &job->rank_sites.rows[rank->first_site].site : NULL;
    }
    MT_TRY(list_regions(made, job));
    return list_frames(made, job);
}

static mt_status read_frames(mt_job_input *made, const char *path, mt_frame_index *index)
{
    mt_profile profile;
    int32_t *frames;
    MT_TRY(mt_rank_load(path, &profile));
    mt_status status = mt_frame_index_map(index, &profile, &frames);
    if (status == MT_OK)
        status = mt_job_input_take_frames(made, &profile, frames);
    else
        free(frames);
    mt_profile_free(&profile);
    return status;
}

mt_status mt_job_timeline_input(const mt_job *job, mt_job_input *made)
{
    *made = (mt_job_input){0};
    if (job->run.files.count == 0)
        return mt_fail(MT_ERR_NOT_FOUND, "%s has only totals: this needs the ranks' files too",
                       job->log_path ?: job->path);
    MT_TRY(mt_job_input_finish(made, job));
    if (job->frames.count == 0)
        return MT_OK;
    mt_frame_index *index;
    mt_status status = mt_frame_index_open(job, &index);
    for (size_t i = 0; i < job->ranks.count && status == MT_OK; i++)
        status = read_frames(made, made->ranks[job->ranks.rows[i].rank].path, index);
    mt_frame_index_close(index);
    return status;
}

void mt_job_input_free(mt_job_input *made)
{
    for (int32_t rank = 0; rank < made->input.rank_count; rank++)
        free((int32_t *)made->ranks[rank].frames);
    free(made->ranks);
    free(made->regions);
    free(made->frame_parents);
    free(made->frame_routines);
    mt_pool_free(&made->texts);
    *made = (mt_job_input){0};
}
