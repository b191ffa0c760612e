#include "views/charts/trace.h"

mt_status mt_chart_trace_open(const mt_job *job, mt_frame_index *frames, const mt_job_rank *rank,
                              mt_chart_trace *trace)
{
    char path[PATH_MAX];
    if ((size_t)rank->node >= job->timeline.clocks.count)
        return mt_fail(MT_ERR_CORRUPT, "%s is damaged: a node has no clock", job->path);
    *trace = (mt_chart_trace){job, .clock = &job->timeline.clocks.rows[rank->node]};
    mt_run_trace_path(&job->run, rank->rank, path);
    MT_TRY(mt_rank_open(path, &trace->file, &trace->profile));
    mt_status status = mt_rank_read_tables(trace->file, &trace->profile);
    if (status == MT_OK)
        status = mt_frame_index_map(frames, &trace->profile, &trace->frames);
    if (status != MT_OK)
        mt_chart_trace_close(trace);
    return status;
}

void mt_chart_trace_close(mt_chart_trace *trace)
{
    mt_file_close(trace->file);
    mt_profile_free(&trace->profile);
    free(trace->frames);
}

int32_t mt_chart_trace_frame(const mt_chart_trace *trace, int32_t frame)
{
    return frame == MT_NO_FRAME ? MT_NO_FRAME : trace->frames[frame];
}

int32_t mt_chart_trace_site(const mt_chart_trace *trace, int32_t site)
{
    return mt_job_site_of(trace->job, trace->profile.info.rank, site);
}

static mt_status walk_rows(mt_row_walk *walk, mt_reader *reader, size_t row_size)
{
    int64_t batch[2048];
    for (size_t count = 1; count > 0 && !walk->is_done;) {
        MT_TRY(mt_reader_read(reader, batch, sizeof batch / row_size, &count));
        for (size_t i = 0; i < count && !walk->is_done; i++, walk->index++)
            MT_TRY(walk->take(walk, (const char *)batch + i * row_size));
    }
    return MT_OK;
}

mt_status mt_row_walk_run(mt_row_walk *walk, mt_file *file, const mt_schema *schema)
{
    mt_reader *reader;
    walk->index = walk->first;
    walk->is_done = false;
    MT_TRY(mt_reader_open(file, schema, walk->columns, &reader));
    mt_reader_seek(reader, walk->first);
    mt_status status = walk_rows(walk, reader, schema->row_size);
    mt_reader_close(reader);
    return status;
}
