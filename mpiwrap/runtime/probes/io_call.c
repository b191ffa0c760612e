#include "runtime/probes/io_call.h"

#include <errno.h>

#include "runtime/state.h"

_Atomic uint64_t mt_io_seen_read, mt_io_seen_written;

static uintptr_t own_start, own_bytes;

void mt_io_set_own_code(uintptr_t start, uintptr_t end)
{
    own_start = start;
    own_bytes = end - start;
}

/* What MPI does for MPI-IO is counted by the call that asked for it. */
static mt_io_clock *clock_of_application(mt_io_caller caller)
{
    bool is_counted = mt_state == MT_STATE_RECORDING && !mt_state_is_paused() &&
                      !(mt_own_call && mt_own_call->frame) &&
                      caller.address - own_start >= own_bytes;
    return is_counted ? mt_io_clock_own() : NULL;
}

static mt_io_call start(mt_io_clock *clock, mt_file *file, mt_io_caller caller)
{
    uint64_t now = mt_now();
    mt_io_clock_start(clock, now, caller.stack_pointer, caller.address);
    return (mt_io_call){clock, file, now};
}

mt_io_call mt_io_begin(int descriptor, mt_io_caller caller)
{
    mt_io_clock *clock = clock_of_application(caller);
    if (!clock)
        return (mt_io_call){0};
    int saved_errno = errno;
    mt_file *file = mt_file_of(descriptor);
    errno = saved_errno;
    return file ? start(clock, file, caller) : (mt_io_call){0};
}

static uint64_t stop(const mt_io_call *call)
{
    uint64_t now = mt_now();
    mt_io_clock_stop(call->clock, now);
    return now > call->start ? now - call->start : 0;
}

void mt_io_end(const mt_io_call *call)
{
    if (call->clock)
        call->file->ticks += stop(call);
}

void mt_io_count_read(const mt_io_call *call, ssize_t bytes)
{
    if (bytes > 0)
        mt_io_seen_read += (uint64_t)bytes;
    if (bytes >= 0 && call->file) {
        call->file->reads++;
        call->file->bytes_read += (uint64_t)bytes;
    }
}

void mt_io_count_write(const mt_io_call *call, ssize_t bytes)
{
    if (bytes > 0)
        mt_io_seen_written += (uint64_t)bytes;
    if (bytes >= 0 && call->file) {
        call->file->writes++;
        call->file->bytes_written += (uint64_t)bytes;
    }
}

void mt_io_count_sync(const mt_io_call *call, int result)
{
    if (result == 0 && call->file)
        call->file->syncs++;
}

mt_io_call mt_io_begin_open(mt_io_caller caller)
{
    mt_io_clock *clock = clock_of_application(caller);
    return clock ? start(clock, NULL, caller) : (mt_io_call){0};
}

void mt_io_end_open(const mt_io_call *call, int descriptor, bool is_folder)
{
    uint64_t ticks = call->clock ? stop(call) : 0;
    if (descriptor < 0)
        return;
    if (!call->clock || is_folder) {
        mt_files_forget((unsigned)descriptor, (unsigned)descriptor);
        return;
    }
    int saved_errno = errno;
    mt_file *file = mt_file_opened(descriptor);
    errno = saved_errno;
    if (file)
        file->ticks += ticks;
}
