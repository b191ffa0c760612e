#include "runtime/probes/io_call.h"

#include <errno.h>

#include "components/io/own.h"
#include "runtime/state.h"

_Atomic uint64_t mt_io_seen_read, mt_io_seen_written;

mt_code_range mt_io_own_code, mt_io_program_code;

static bool comes_from(const mt_code_range *code, mt_io_caller caller)
{
    return caller.address - code->start < code->bytes;
}

static bool is_recording(void)
{
    return mt_state == MT_STATE_RECORDING && !mt_state_is_paused();
}

mt_io_clock *mt_io_clock_for(mt_io_caller caller)
{
    bool is_in_mpi = mt_own_call && mt_own_call->frame;
    return !is_in_mpi && is_recording() && !comes_from(&mt_io_own_code, caller) ? mt_io_clock_own()
                                                                                : NULL;
}

/* What MPI does for MPI-IO is counted by the call that asked for it. But the program's handlers and
 * callbacks run inside MPI too, and on its threads. */
static bool is_of_application(const mt_io_clock *clock, mt_io_caller caller)
{
    return clock || (comes_from(&mt_io_program_code, caller) && is_recording());
}

static mt_io_call start(mt_io_clock *clock, mt_file *file, mt_io_caller caller)
{
    uint64_t now = mt_now();
    if (clock)
        mt_io_clock_start(clock, now, caller.stack_pointer, caller.address);
    return (mt_io_call){.clock = clock, .file = file, .start = now};
}

mt_io_call mt_io_begin(int descriptor, mt_io_caller caller)
{
    mt_io_clock *clock = mt_io_clock_for(caller);
    if (!is_of_application(clock, caller))
        return (mt_io_call){.is_tools = comes_from(&mt_io_own_code, caller)};
    int saved_errno = errno;
    mt_file *file = mt_file_of(descriptor);
    errno = saved_errno;
    return file ? start(clock, file, caller) : (mt_io_call){0};
}

static uint64_t stop(const mt_io_call *call)
{
    uint64_t now = mt_now();
    if (call->clock)
        mt_io_clock_stop(call->clock, now);
    return now > call->start ? now - call->start : 0;
}

void mt_io_end(const mt_io_call *call)
{
    if (call->file)
        mt_file_add_time(call->file, call->start, stop(call));
}

void mt_io_count_read(const mt_io_call *call, ssize_t bytes)
{
    if (call->is_tools)
        mt_io_own_read(bytes);
    if (bytes > 0)
        mt_io_seen_read += (uint64_t)bytes;
    if (bytes >= 0 && call->file) {
        mt_file_note_use(call->file, call->start, 0); /* the source of a copy gets no time */
        call->file->reads++;
        call->file->bytes_read += (uint64_t)bytes;
    }
}

void mt_io_count_write(const mt_io_call *call, ssize_t bytes)
{
    if (call->is_tools)
        mt_io_own_write(bytes);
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
    mt_io_clock *clock = mt_io_clock_for(caller);
    return is_of_application(clock, caller) ? start(clock, NULL, caller) : (mt_io_call){0};
}

void mt_io_end_open(const mt_io_call *call, int descriptor, bool is_folder)
{
    uint64_t ticks = call->start ? stop(call) : 0;
    if (descriptor < 0)
        return;
    if (!call->start || is_folder) {
        mt_files_forget((unsigned)descriptor, (unsigned)descriptor);
        return;
    }
    int saved_errno = errno;
    mt_file *file = mt_file_opened(descriptor);
    errno = saved_errno;
    if (file)
        mt_file_add_time(file, call->start, ticks);
}
