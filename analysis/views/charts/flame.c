#include "views/charts/flame.h"

#include "base/rows.h"
#include "model/hotspots.h"
#include "views/charts/trace.h"

mt_status mt_flame_maker_open(const mt_job *job, mt_flame_maker *maker)
{
    *maker = (mt_flame_maker){.job = job};
    MT_TRY(mt_frame_index_open(job, &maker->frames));
    return mt_shapes_update(&maker->shapes, job);
}

void mt_flame_maker_close(mt_flame_maker *maker)
{
    if (maker->frames)
        mt_frame_index_close(maker->frames);
    mt_shapes_free(&maker->shapes);
}

typedef struct {
    const mt_job *job;
    mt_frame_index *frames;
    const mt_shapes *shapes;
    mt_flame whole;
} gathering;

static mt_status add_row(mt_flame *flame, mt_flame_row row)
{
    mt_flame_row *sum = mt_hash_at(flame, row.key);
    if (!sum)
        return mt_fail_memory();
    mt_add(&sum->duration_ns, row.duration_ns);
    return MT_OK;
}

static mt_status add(gathering *self, int32_t frame, int32_t state, int32_t function, int64_t ns)
{
    int32_t first = mt_shape_of(self->shapes, frame);
    return ns > 0 ? add_row(&self->whole, (mt_flame_row){{first, state, function, false}, ns})
                  : MT_OK;
}

static mt_status add_path(gathering *self, int32_t site, int32_t frame, int64_t ns)
{
    int32_t function = site == MT_ABSENT ? MT_ABSENT : self->job->sites.rows[site].function;
    if (function != MT_ABSENT && self->job->functions.rows[function].outside_wall)
        return MT_OK;
    return add(self, frame, MT_DOING_MPI, function, ns);
}

static mt_status add_paths_of_rank(gathering *self, const mt_job_rank *rank)
{
    mt_chart_trace trace;
    MT_TRY(mt_chart_trace_open(self->job, self->frames, rank, &trace));
    mt_status status = MT_OK;
    MT_EACH (path, &trace.profile.site_paths)
        if (status == MT_OK)
            status = add_path(self, mt_chart_trace_site(&trace, path->site),
                              mt_chart_trace_frame(&trace, path->frame), path->duration_ns);
    mt_chart_trace_close(&trace);
    return status;
}

static mt_status gather(gathering *self, const mt_job_rank *rank)
{
    const mt_job *job = self->job;
    size_t count = job->stacks.count;
    const mt_job_stack *stacks =
        rank ? mt_job_stacks_of(job, rank->rank, &count) : job->stacks.rows;
    for (size_t i = 0; i < count; i++)
        MT_TRY(add(self, stacks[i].frame, stacks[i].state, MT_ABSENT, stacks[i].duration_ns));
    if (rank)
        return job->run.files.count ? add_paths_of_rank(self, rank) : MT_OK;
    MT_EACH (path, &job->paths)
        MT_TRY(add_path(self, path->site, path->frame, path->duration_ns));
    return MT_OK;
}

static int32_t parent_of(const gathering *self, int32_t frame)
{
    return mt_shape_of(self->shapes, self->job->frames.rows[frame].parent);
}

/* `totals` has a zero for each frame. */
static mt_status prune(const gathering *self, int64_t *totals, int64_t parts, mt_flame *flame)
{
    int64_t busy_ns = 0;
    MT_HASH_EACH (row, &self->whole) {
        if (row->key.state != MT_DOING_IDLE)
            mt_add(&busy_ns, row->duration_ns);
        for (int32_t at = row->key.frame; at != MT_NO_FRAME; at = parent_of(self, at))
            mt_add(&totals[at], row->duration_ns);
    }
    MT_HASH_EACH (row, &self->whole) {
        mt_flame_row kept = *row;
        while (kept.key.frame != MT_NO_FRAME && totals[kept.key.frame] < busy_ns / parts) {
            kept.key.frame = parent_of(self, kept.key.frame);
            kept.key.function = MT_ABSENT;
            kept.key.is_rest = true;
        }
        MT_TRY(add_row(flame, kept));
    }
    return MT_OK;
}

mt_status mt_flame_make(const mt_flame_maker *maker, const mt_job_rank *rank, int64_t parts,
                        mt_flame *flame)
{
    gathering self = {maker->job, maker->frames, .shapes = &maker->shapes};
    *flame = (mt_flame){0};
    int64_t *totals = calloc(self.job->frames.count + 1, sizeof *totals);
    mt_status status = totals ? gather(&self, rank) : mt_fail_memory();
    if (status == MT_OK)
        status = prune(&self, totals, parts, flame);
    mt_hash_free(&self.whole);
    free(totals);
    return status;
}
