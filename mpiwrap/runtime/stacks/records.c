#include "runtime/stacks/records.h"

#include "runtime/spool/stream.h"
#include "runtime/stacks/tree.h"

static mt_call *lane;
static bool is_in_batch;

bool mt_records_start(void)
{
    lane = mt_stream_for_samples();
    return lane;
}

/* A batch begins with its time, by which readers order it among the calls. */
static void append(mt_record_head head, const void *body, const mt_reading *counts, size_t count)
{
    if (!is_in_batch)
        mt_stream_append(lane,
                         (mt_record_head){.type = MT_RECORD_THREAD, .time = (int64_t)mt_now()},
                         NULL, NULL, 0);
    is_in_batch = true;
    mt_stream_append(lane, head, body, counts, count);
}

void mt_record_stay(int32_t thread, mt_stay stay, const mt_reading *counts, size_t count)
{
    if (stay.ticks)
        append((mt_record_head){MT_RECORD_STACK, stay.place.state, 0, thread, (int64_t)stay.end},
               &(mt_record_span){stay.place.frame, stay.kind, stay.ticks, 0}, counts, count);
}

void mt_record_sampled_path(int32_t thread, mt_path_source source, mt_path_sample path)
{
    append((mt_record_head){MT_RECORD_PATH, source, 0, thread, (int64_t)path.time},
           &(mt_record_span){path.frame, path.site, path.ticks, path.time - path.since}, NULL, 0);
}

void mt_record_times(int32_t thread, uint64_t until, const mt_thread_times *times, bool is_last)
{
    append((mt_record_head){MT_RECORD_TIMES, is_last, 0, thread, (int64_t)until}, times, NULL, 0);
}

void mt_record_file_use(const mt_file_use_body *use, uint64_t end)
{
    append((mt_record_head){.type = MT_RECORD_FILE_USE, .time = (int64_t)end}, use, NULL, 0);
}

void mt_records_finish(void)
{
    if (is_in_batch)
        mt_tree_save();
    is_in_batch = false;
}
