#include "runtime/stacks/in_mpi.h"

#include "runtime/calls/paths.h"
#include "runtime/stacks/limit.h"
#include "runtime/stacks/tree.h"

void mt_in_mpi_note_followed(mt_running *running, const mt_call *call)
{
    _Atomic uint64_t *times = running->followed[running->followed_count++ % MT_FOLLOWED_CALLS];
    times[1] = 0;
    times[0] = call->start;
    times[1] = call->end;
}

bool mt_in_mpi_was_followed(const mt_running *running, uint64_t time)
{
    for (size_t i = 0; i < MT_FOLLOWED_CALLS; i++)
        if (time >= running->followed[i][0] && time <= running->followed[i][1])
            return true;
    return false;
}

static bool is_mpi(const mt_frame *frame)
{
    return frame->module && strstr(frame->module->path, "/libmpi");
}

/* A call that has passed the recorder by may have left no frame of ours. Its site may be new. */
bool mt_in_mpi_cut_at_call(mt_stack *stack, int32_t *site)
{
    static bool marks[MT_MAX_FRAMES];
    size_t caller = 0;
    for (size_t i = 1; i < stack->count; i++) {
        mt_frame *frame = &stack->frames[i];
        caller = is_mpi(frame - 1) && !is_mpi(frame) ? i : caller;
        marks[i] = frame->calls_tool;
        frame->calls_tool = true;
    }
    if (mt_path_of_sample(stack, site))
        return true;
    for (size_t i = 1; i < stack->count; i++)
        stack->frames[i].calls_tool = marks[i];
    stack->count -= caller;
    memmove(stack->frames, stack->frames + caller, stack->count * sizeof *stack->frames);
    return caller;
}

static void record_unrecorded(mt_running *running, mt_path_sample path)
{
    const mt_path_sample *before = &running->unrecorded;
    if (before->time > running->latest_call_start && before->site == path.site)
        path.since = MIN(before->since, path.time);
    running->unrecorded = path;
    running->unrecorded_mpi += path.ticks;
    mt_path_source source =
        path.site == MT_NO_SITE ? MT_PATH_UNRECORDED_NO_SITE : MT_PATH_UNRECORDED;
    path.site = MAX(path.site, 0);
    mt_record_sampled_path(running->thread->id, source, path);
}

bool mt_in_mpi_take_path(mt_running *running, mt_stack *stack, uint64_t time, uint64_t ticks)
{
    mt_path_sample path = {MT_NO_SITE, MT_NO_FRAME, time, ticks, time};
    bool is_hidden = mt_limit_hides(time, running->latest_call_start);
    if (!(is_hidden ? mt_in_mpi_cut_at_call : mt_path_of_sample)(stack, &path.site)) {
        running->unrecorded.time = 0;
        return false;
    }
    if (is_hidden || path.site != MT_NO_SITE)
        path.frame = mt_tree_add(stack);
    if (is_hidden)
        record_unrecorded(running, path);
    else if (path.site != MT_NO_SITE)
        mt_record_sampled_path(running->thread->id, MT_PATH_SAMPLED, path);
    return true;
}
