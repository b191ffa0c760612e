#include "timeline/scan/stacks.h"

#include <sys/param.h>

#include "timeline/ranks/sample.h"
#include "trace/rank_file.h"

enum { BATCH_ROWS = 256 };

static int32_t job_frame(const mt_timeline_rank *given, int32_t frame)
{
    return (size_t)frame < given->frame_count ? given->frames[frame] : MT_NO_FRAME;
}

static void next_path(mt_call_paths *paths)
{
    if (++paths->next >= paths->count) {
        paths->next = 0;
        if (mt_reader_read(paths->reader, paths->rows, MT_COUNT(paths->rows), &paths->count) !=
            MT_OK)
            paths->count = 0;
    }
    paths->next_ns = paths->count ? paths->rows[paths->next].start_ns : INT64_MAX;
}

void mt_call_paths_open(mt_call_paths *paths, mt_file *file)
{
    if (paths->given->frame_count &&
        mt_reader_open(file, &mt_rank_streams[MT_STREAM_CALL_PATHS], NULL, &paths->reader) == MT_OK)
        next_path(paths);
}

int32_t mt_call_paths_find(mt_call_paths *paths, int64_t start_ns, int32_t thread)
{
    while (paths->next_ns < start_ns)
        next_path(paths);
    const mt_call_path_row *row = &paths->rows[paths->next];
    if (paths->next_ns != start_ns || row->thread != thread)
        return MT_NO_FRAME;
    int32_t frame = job_frame(paths->given, row->frame);
    next_path(paths);
    return frame;
}

/* False if it lies outside the rank's timeline. */
static bool convert(const mt_stack_sample_row *row, const mt_rank_facts *facts,
                    mt_thread_sample *sample)
{
    if (!mt_is_node_time(row->start_ns) || !mt_is_node_time(row->duration_ns))
        return false;
    int64_t end_ns = MIN(row->start_ns + row->duration_ns, facts->end_ns);
    int64_t duration_ns = end_ns - MAX(row->start_ns, facts->start_ns);
    bool is_in_call = row->state == MT_DOING_MPI; /* all that a trace has there is preemption */
    uint8_t state = is_in_call ? MT_DOING_PREEMPTED : row->state;
    int64_t looks = MAX(MIN(duration_ns / facts->sample_period_ns, UINT16_MAX), 1);
    /* The end of a long stay is a guess, and may lie past the call that follows it. */
    int64_t time_ns = looks > 1 && state != MT_DOING_PREEMPTED ? end_ns - duration_ns / 2 : end_ns;
    *sample =
        (mt_thread_sample){time_ns, duration_ns, MT_NO_FRAME, state, is_in_call, (uint16_t)looks};
    return duration_ns > 0;
}

mt_status mt_scan_samples(mt_file *file, const mt_timeline_rank *given, int32_t rank,
                          int32_t thread, mt_rank_facts *facts, mt_shuffle_writer *samples)
{
    mt_reader *reader;
    mt_stack_sample_row rows[BATCH_ROWS];
    MT_TRY(mt_reader_open(file, &mt_rank_streams[MT_STREAM_STACK_SAMPLES], NULL, &reader));
    for (size_t count = BATCH_ROWS; count == BATCH_ROWS;) {
        MT_TRY(mt_reader_read(reader, rows, BATCH_ROWS, &count));
        for (const mt_stack_sample_row *row = rows; row < rows + count; row++) {
            mt_thread_sample sample;
            if (row->thread != thread || !convert(row, facts, &sample))
                continue;
            sample.frame = job_frame(given, row->frame);
            *mt_shuffle_add(samples, rank, mt_thread_sample) = sample;
            facts->has_samples = true;
            int64_t *sum_ns = sample.is_in_call ? &facts->mpi_preempted_ns : &facts->preempted_ns;
            if (sample.state == MT_DOING_PREEMPTED)
                *sum_ns = MIN(*sum_ns + sample.duration_ns, MT_MAX_NODE_NS);
        }
    }
    return MT_OK;
}
