#include "model/store_code.h"

#include "model/columns.h"

#define FRAME(row, field, text) MT_COLUMN(row, field, "", text, .rows_of = "frames", .min = -1)

/* A member of a member, under a name of its own. */
#define INNER(column, structure, member, unit_text, ...)                                           \
    {                                                                                              \
        .name = (column), .type = MT_TYPE_OF(((structure *)0)->member),                            \
        .offset = offsetof(structure, member), .unit = (unit_text), .description = __VA_ARGS__     \
    }
#define INNER_AMOUNT(...) INNER(__VA_ARGS__, .min = MT_ABSENT, .max = INT64_MAX)
#define OF_FILE(field, unit, text) INNER_AMOUNT(#field, mt_job_file, row.field, unit, text)
#define STATE(column, state, text)                                                                 \
    INNER(column, mt_job_time, state_ns[MT_DOING_##state], "ns", text, .max = INT64_MAX)

static const char *const origin_names[] = {"own", "library", "system", NULL};
static const char *const idle_names[] = {"serial", "imbalance", "mpi", "blocked", NULL};

static const mt_column routines[] = {
    PLAIN(mt_job_routine, name, "as its author wrote it, or module+offset"),
    PLAIN(mt_job_routine, module, "program, library or script"),
    PLAIN(mt_job_routine, file, "source file; empty: not known"),
    PLAIN(mt_job_routine, line, "its first; 0: not known"),
    MT_COLUMN(mt_job_routine, origin, "", "whose code it is", .names = origin_names,
              .unknown_is_zero = true),
    PLAIN(mt_job_routine, is_named, "0: it has no symbol"),
};

static const mt_column frames[] = {
    MT_COLUMN(mt_job_frame, parent, "", "an earlier row; -1: none", .min = -1, .max = INT32_MAX),
    ROW_OF(mt_job_frame, routine, "routines"),
    PLAIN(mt_job_frame, file, "source file; empty: not known"),
    PLAIN(mt_job_frame, line, "being run, or of the call; 0: not known"),
    PLAIN(mt_job_frame, flags, "1 its callers are missing, 2 some may be, 4 of a script"),
};

static const mt_column modules[] = {
    PLAIN(mt_module_row, path, "empty: code that is in no file"),
    PLAIN(mt_module_row, build_id, "of that file"),
};

static const mt_column code_addresses[] = {
    ROW_OF(mt_job_code_address, module, "modules"),
    PLAIN(mt_job_code_address, offset, "an address in that file, or a script's line"),
    PLAIN(mt_job_code_address, function_key, "tells apart the functions at one offset"),
    ROW_OF(mt_job_code_address, routine, "routines"),
    PLAIN(mt_job_code_address, file, "source file; empty: not known"),
    PLAIN(mt_job_code_address, line, "0: not known"),
};

static const mt_column stacks[] = {
    RANK(mt_job_stack, rank),
    PLAIN(mt_job_stack, thread, "the rank's thread"),
    FRAME(mt_job_stack, frame, "the innermost; -1: not known"),
    MT_COLUMN(mt_job_stack, state, "", "what the thread did", .names = mt_doing_names),
    NS(mt_job_stack, duration_ns, "by the samples"),
};

static const mt_column routine_counters[] = {
    RANK(mt_job_routine_count, rank),
    ROW_OF(mt_job_routine_count, routine, "routines"),
    ROW_OF(mt_job_routine_count, event, "events"),
    COUNT(mt_job_routine_count, total, "in the routine itself"),
};

static const mt_column paths[] = {
    ROW_OF(mt_job_path, site, "sites"),
    FRAME(mt_job_path, frame, "of the site; -1: never seen"),
    FRAME(mt_job_path, caller, "the first above the program's own layer around MPI"),
    NS(mt_job_path, duration_ns, "of all ranks"),
    NS(mt_job_path, estimated_ns, "the part that was shared out by samples"),
    NS(mt_job_path, wait_ns, "waiting for other ranks"),
};

static const mt_column times[] = {
    RANK(mt_job_time, rank),
    PLAIN(mt_job_time, thread, "the rank's thread"),
    STATE("user_ns", USER, "running the program"),
    STATE("kernel_ns", KERNEL, "running in the kernel"),
    STATE("io_ns", IO, "in file I/O"),
    STATE("sleep_ns", SLEEP, "asleep"),
    STATE("lock_ns", LOCK, "waiting for a lock"),
    STATE("idle_ns", IDLE, "without work"),
    STATE("gpu_wait_ns", GPU_WAIT, "waiting for a GPU"),
    STATE("preempted_ns", PREEMPTED, "waiting for a core"),
    STATE("mpi_ns", MPI, "in MPI"),
    STATE("paused_ns", PAUSED, "with recording paused"),
    STATE("tool_ns", TOOL, "in mpitally"),
};

static const mt_column idle[] = {
    RANK(mt_job_idle, rank),
    INNER("frame", mt_job_idle, row.frame, "", "what the others ran", .rows_of = "frames",
          .min = -1),
    INNER("kind", mt_job_idle, row.kind, "", "why threads were idle", .names = idle_names),
    INNER("state", mt_job_idle, row.state, "", "what the others did", .names = mt_doing_names),
    INNER_AMOUNT("idle_ns", mt_job_idle, row.idle_ns, "ns", "summed over the idle threads"),
    INNER_AMOUNT("busy_ns", mt_job_idle, row.busy_ns, "ns", "summed over the others, meanwhile"),
};

static const mt_column files[] = {
    RANK(mt_job_file, rank),
    INNER("path", mt_job_file, row.path, "", "of the file, or of several"),
    OF_FILE(opens, "", "how often it was opened"),
    OF_FILE(reads, "", "calls that read"),
    OF_FILE(writes, "", "calls that wrote"),
    OF_FILE(syncs, "", "calls that flushed it to storage"),
    OF_FILE(bytes_read, "bytes", "by those"),
    OF_FILE(bytes_written, "bytes", "by those"),
    OF_FILE(duration_ns, "ns", "in all calls on it"),
    OF_FILE(mpi_ns, "ns", "the part in MPI-IO"),
};

static const mt_column memory[] = {
    RANK(mt_job_memory, rank),
    MT_COLUMN(mt_job_memory, time_ns, "ns", "since the rank's start"),
    BYTES(mt_job_memory, rss_bytes, "resident"),
};

#define ADDED_TABLE(...) TABLE(__VA_ARGS__, .optional = true)

const mt_member_table mt_code_tables[] = {
    ADDED_TABLE(routines, mt_job_routine, "A row per function of the program"),
    ADDED_TABLE(frames, mt_job_frame, "The tree of calls of all ranks"),
    ADDED_TABLE(modules, mt_module_row, "The files that hold the code"),
    ADDED_TABLE(code_addresses, mt_job_code_address,
                "A row per address and function inlined there, outermost first"),
    ADDED_TABLE(stacks, mt_job_stack, "A row per thread, stack and state outside MPI"),
    ADDED_TABLE(routine_counters, mt_job_routine_count, "A row per rank, routine and event"),
    ADDED_TABLE(paths, mt_job_path, "A row per site and call path"),
    ADDED_TABLE(times, mt_job_time, "A row per thread"),
    ADDED_TABLE(idle, mt_job_idle, "Threads' idle time, by what the others did meanwhile"),
    ADDED_TABLE(files, mt_job_file, "A row per rank and file"),
    ADDED_TABLE(memory, mt_job_memory, "Readings of each rank's memory"),
    {.schema.name = NULL},
};

static bool is_timeline_sound(const mt_job *job)
{
    const mt_timeline *timeline = &job->timeline;
    int64_t frame_count = (int64_t)job->frames.count, site_count = (int64_t)job->sites.count;
    bool sound = timeline->loop.frame < frame_count && timeline->loop.site < site_count;
    MT_EACH (culprit, &timeline->culprits)
        sound &= culprit->frame < frame_count;
    MT_EACH (excess, &timeline->excess)
        sound &= excess->frame < frame_count;
    MT_EACH (wait, &timeline->path_waits)
        sound &= wait->frame < frame_count && wait->site < site_count;
    MT_EACH (transfer, &timeline->transfers)
        sound &= transfer->site < site_count;
    return sound;
}

bool mt_code_is_sound(const mt_job *job)
{
    bool sound = is_timeline_sound(job);
    MT_EACH (frame, &job->frames)
        sound &= frame->parent < frame - job->frames.rows;
    MT_EACH (stack, &job->stacks)
        sound &= stack == job->stacks.rows || stack->rank >= stack[-1].rank;
    return sound;
}
