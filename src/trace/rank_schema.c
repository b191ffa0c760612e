#include "trace/rank_schema.h"

const mt_format mt_rank_format = {"mpitally rank trace", 2};

const char *const mt_ending_names[] = {"unknown", "running", "finalized",
                                       "aborted", "exited",  NULL};
const char *const mt_op_kind_names[] = {
    "none",       "send", "receive",  "probe",  "barrier", "all_to_all", "one_to_all",
    "all_to_one", "scan", "neighbor", "manage", "put",     "get",        "accumulate",
    "write",      "read", "lock",     "unlock", "flush",   NULL,
};
_Static_assert(MT_COUNT(mt_op_kind_names) == MT_OP_KIND_COUNT + 1, "a name for each kind");
static const char *const boundary_names[] = {"none", "entry", "exit", NULL};
static const char *const role_names[] = {"worker", "caller", "mpi", NULL};
static const char *const idle_kind_names[] = {"serial", "imbalance", "mpi", "blocked", NULL};

/* 36 years, so that a few times can be added without overflow. */
#define MAX_NS (INT64_C(1) << 60)
#define NS(row, field, text) MT_COLUMN(row, field, "ns", text, .min = -MAX_NS, .max = MAX_NS)
#define BYTES(row, field, text) MT_COLUMN(row, field, "bytes", text)
#define PLAIN(row, field, text) MT_COLUMN(row, field, "", text)
#define INDEX(row, field, table, lowest, text)                                                     \
    MT_COLUMN(row, field, "", text, .rows_of = (table), .min = (lowest))
#define SITE(row, field) INDEX(row, field, "sites", 0, "row of sites")
#define THREAD(row) INDEX(row, thread, "threads", 0, "row of threads")
#define THREAD_OR_NODE(row) INDEX(row, thread, "threads", MT_WHOLE_NODE, "row of threads; -1: node")
#define EVENT(row) INDEX(row, event, "events", 0, "row of events")
#define FRAME(row, field) INDEX(row, field, "frames", MT_NO_FRAME, "row of frames; -1: none")
#define STATE(row) MT_COLUMN(row, state, "", "what the thread did", .names = mt_doing_names)
#define COMM(row) PLAIN(row, comm, "id in comms; 0: none")
#define KIND(row)                                                                                  \
    MT_COLUMN(row, kind, "", "what it does", .names = mt_op_kind_names, .unknown_is_zero = true)
#define PEER(row)                                                                                  \
    INDEX(row, peer, "ranks", MT_PEER_FOREIGN, "world rank; -1: none, -2: any, -3: foreign")
#define TAG(row) PLAIN(row, tag, "-1: none, -2: any")

static const mt_column calls[] = {
    NS(mt_call_row, start_ns, "entry, on the node's clock"),
    NS(mt_call_row, duration_ns, "time inside MPI"),
    NS(mt_call_row, gap_ns, "time between the polls of a run"),
    PLAIN(mt_call_row, polls, "0: one call; n: n fruitless polls"),
    SITE(mt_call_row, site),
    THREAD(mt_call_row),
};

static const mt_column operations[] = {
    INDEX(mt_op_row, call, "calls", MT_NO_CALL, "row of calls that posted it; -1: none"),
    INDEX(mt_op_row, end_call, "calls", MT_NO_CALL, "row of calls that completed it; -1: none"),
    BYTES(mt_op_row, bytes_sent, "sent or written"),
    BYTES(mt_op_row, bytes_received, "received or read"),
    PLAIN(mt_op_row, sequence, "earlier collectives on comm, or places held while paused"),
    COMM(mt_op_row),
    PEER(mt_op_row),
    TAG(mt_op_row),
    PLAIN(mt_op_row, flags,
          "1 wildcard, 2 synchronous, 4 buffered, 8 partitioned, 16 cancelled, 32 freed, "
          "64 ambiguous, 128 paused, 256 unfinished, 512 failed, 1024 exclusive"),
    KIND(mt_op_row),
};

static const mt_column samples[] = {
    NS(mt_sample_row, time_ns, "on the node's clock"),
    PLAIN(mt_sample_row, value, "count since the first reading, in the event's unit"),
    THREAD_OR_NODE(mt_sample_row),
    EVENT(mt_sample_row),
    MT_COLUMN(mt_sample_row, boundary, "", "where in an MPI call", .names = boundary_names),
};

static const mt_column visits[] = {
    NS(mt_visit_row, start_ns, "entry, on the node's clock"),
    NS(mt_visit_row, duration_ns, "inner regions included"),
    INDEX(mt_visit_row, region, "regions", 0, "row of regions"),
    THREAD(mt_visit_row),
    MT_COLUMN(mt_visit_row, depth, "", "0: outermost", .max = INT32_MAX),
};

static const mt_column stack_samples[] = {
    NS(mt_stack_sample_row, start_ns, "on the node's clock"),
    NS(mt_stack_sample_row, duration_ns, "the time that it stands for"),
    THREAD(mt_stack_sample_row),
    FRAME(mt_stack_sample_row, frame),
    STATE(mt_stack_sample_row),
};

static const mt_column call_paths[] = {
    NS(mt_call_path_row, start_ns, "that of the thread's call"),
    THREAD(mt_call_path_row),
    FRAME(mt_call_path_row, frame),
};

static const mt_column stack_counts[] = {
    INDEX(mt_stack_count_row, sample, "stack_samples", 0, "row of stack_samples"),
    PLAIN(mt_stack_count_row, value, "since the thread's sample before, to 8 binary digits"),
    EVENT(mt_stack_count_row),
};

#define FILE_COUNTS(row)                                                                           \
    PLAIN(row, opens, "calls"), PLAIN(row, reads, "calls"), PLAIN(row, writes, "calls"),           \
        PLAIN(row, syncs, "calls"), BYTES(row, bytes_read, "by the rank"),                         \
        BYTES(row, bytes_written, "by the rank"), NS(row, duration_ns, "in those calls"),          \
        NS(row, mpi_ns, "the part in MPI-IO")

static const mt_column file_uses[] = {
    NS(mt_file_use_row, start_ns, "of the first call, on the node's clock"),
    NS(mt_file_use_row, end_ns, "of the last"),
    INDEX(mt_file_use_row, file, "files", 0, "row of files"),
    FILE_COUNTS(mt_file_use_row),
};

const mt_schema mt_rank_streams[MT_STREAM_COUNT] = {
    MT_SCHEMA("calls", mt_call_row, calls, "Completed MPI calls of all threads, by start."),
    MT_SCHEMA("operations", mt_op_row, operations, "What the calls did, in posting order."),
    MT_SCHEMA("samples", mt_sample_row, samples, "Readings of the threads' counters."),
    MT_SCHEMA("node_samples", mt_sample_row, samples, "Readings of the whole node's counters."),
    MT_SCHEMA("visits", mt_visit_row, visits, "Visits to regions, in the order of leaving."),
    MT_SCHEMA("stack_samples", mt_stack_sample_row, stack_samples,
              "The threads' stacks and states, roughly in time order.", .optional = true),
    MT_SCHEMA("call_paths", mt_call_path_row, call_paths, "The callers of long MPI calls.",
              .optional = true),
    MT_SCHEMA("stack_counts", mt_stack_count_row, stack_counts, "The events of each stack sample.",
              .optional = true),
    MT_SCHEMA("file_uses", mt_file_use_row, file_uses, "When the files were used.",
              .optional = true),
};

static const mt_column info[] = {
    MT_COLUMN(mt_rank_info, rank, "", "in MPI_COMM_WORLD", .max = MT_MAX_RANKS - 1),
    MT_COLUMN(mt_rank_info, world_size, "", "ranks in the run", .min = 1, .max = MT_MAX_RANKS),
    PLAIN(mt_rank_info, pid, "process id"),
    MT_COLUMN(mt_rank_info, ending, "", "how the rank ended", .names = mt_ending_names),
    PLAIN(mt_rank_info, host, "the node's name"),
    PLAIN(mt_rank_info, command, "the program and its arguments"),
    PLAIN(mt_rank_info, mpi_library, "name and version"),
    PLAIN(mt_rank_info, tool_version, "of mpitally"),
    PLAIN(mt_rank_info, job_id, "the launcher's"),
    PLAIN(mt_rank_info, environment, "NAME=value lines, from an allow-list"),
    MT_COLUMN(mt_rank_info, launch_epoch_ns, "ns", "call of MPI_Init, since 1970",
              .min = -4 * MAX_NS, .max = 4 * MAX_NS),
    MT_COLUMN(mt_rank_info, epoch_offset_ns, "ns", "real-time clock minus node's clock",
              .min = -4 * MAX_NS, .max = 4 * MAX_NS),
    NS(mt_rank_info, start_ns, "return of MPI_Init, on the node's clock"),
    NS(mt_rank_info, end_ns, "call of MPI_Finalize, or last sign of life"),
    NS(mt_rank_info, seen_ns, "last sign of life"),
    NS(mt_rank_info, timeline_end_ns, "only totals from here on; -1: the timeline is whole"),
    NS(mt_rank_info, mpi_ns, "time with a thread in MPI"),
    NS(mt_rank_info, tool_ns, "time in mpitally's slow paths"),
    NS(mt_rank_info, paused_ns, "time with recording paused"),
    NS(mt_rank_info, call_cost_ns, "estimated overhead of each call"),
    MT_COLUMN(mt_rank_info, call_cost_outside_ns, "ns", "the part not in mpi_ns; -1: not known",
              .min = -1, .max = MAX_NS, .optional = true, .fallback = -1),
    MT_COLUMN(mt_rank_info, interval_ns, "ns", "between counter readings; -1: automatic"),
    PLAIN(mt_rank_info, profile_mode, "1: totals only"),
    PLAIN(mt_rank_info, mpi_time_estimated, "1: polls of several threads overlapped"),
    PLAIN(mt_rank_info, damaged, "1: records were lost"),
    PLAIN(mt_rank_info, cpus, "affinity list"),
    PLAIN(mt_rank_info, start_cpu, "where it ran at first; -1: not known"),
    PLAIN(mt_rank_info, end_cpu, "where it ran at last; -1: not known"),
    PLAIN(mt_rank_info, preemptions, "involuntary context switches; -1: not known"),
    MT_COLUMN(mt_rank_info, end_signal, "", "that killed it; 0: none was seen", .optional = true),
    MT_COLUMN(mt_rank_info, exit_status, "", "given to exit or MPI_Abort", .optional = true),
    MT_COLUMN(mt_rank_info, died_ns, "ns", "when it was found to be gone; 0: it was not",
              .min = -MAX_NS, .max = MAX_NS, .optional = true),
    MT_COLUMN(mt_rank_info, startup_ns, "ns", "from the process's start to start_ns; 0: not known",
              .max = MAX_NS, .optional = true),
    MT_COLUMN(mt_rank_info, peak_rss_bytes, "bytes", "resident memory; 0: not known",
              .max = INT64_MAX, .optional = true),
    MT_COLUMN(mt_rank_info, sample_period_ns, "ns", "between a thread's stacks; 0: none were taken",
              .max = MAX_NS, .optional = true),
    MT_COLUMN(mt_rank_info, allowed_cpus, "", "that the job was given on this node",
              .optional = true),
};

const mt_schema mt_rank_info_schema =
    MT_SCHEMA("/", mt_rank_info, info, "What one MPI rank did, recorded by mpitally.");

static const mt_column sites[] = {
    PLAIN(mt_site_row, function, "C name"),
    PLAIN(mt_site_row, module, "file that holds the caller"),
    PLAIN(mt_site_row, build_id, "of that file"),
    PLAIN(mt_site_row, offset, "return address in that file"),
    PLAIN(mt_site_row, calls, "polls included"),
    NS(mt_site_row, duration_ns, "polls included"),
    PLAIN(mt_site_row, polls, "fruitless polls"),
    NS(mt_site_row, poll_ns, "time in them"),
    BYTES(mt_site_row, bytes_sent, "by operations posted here"),
    BYTES(mt_site_row, bytes_received, "by operations posted here"),
    PLAIN(mt_site_row, messages_sent, "point-to-point"),
    BYTES(mt_site_row, message_bytes, "in those messages"),
    MT_COLUMN(mt_site_row, repeats, "", "calls that were only counted", .optional = true),
};

static const mt_column threads[] = {
    PLAIN(mt_thread_row, os_id, "the kernel's id"),
    MT_COLUMN(mt_thread_row, role, "", "what it is", .names = role_names, .unknown_is_zero = true),
    PLAIN(mt_thread_row, name, "the kernel's name"),
    MT_COLUMN(mt_thread_row, cpus, "", "affinity list", .optional = true),
    MT_COLUMN(mt_thread_row, start_ns, "ns", "on the node's clock; 0: before the wall time",
              .min = -MAX_NS, .max = MAX_NS, .optional = true),
    MT_COLUMN(mt_thread_row, mpi_preempted_ns, "ns", "in MPI and waiting for a CPU; -1: not known",
              .min = -1, .max = MAX_NS, .optional = true, .fallback = -1),
};

static const mt_column members[] = {
    INDEX(mt_range_row, first, "ranks", MT_PEER_FOREIGN, "world rank; -3: foreign"),
    MT_COLUMN(mt_range_row, count, "", "ranks in the range", .max = MT_MAX_RANKS),
    PLAIN(mt_range_row, stride, "step between them"),
};

static const mt_column comms[] = {
    PLAIN(mt_comm_row, id, "within this file"),
    PLAIN(mt_comm_row, key, "equal on all members"),
    MT_COLUMN(mt_comm_row, size, "", "of the local group", .max = MT_MAX_RANKS),
    MT_COLUMN(mt_comm_row, remote_size, "", "of the remote group", .max = MT_MAX_RANKS),
    PLAIN(mt_comm_row, own_rank, "in the local group"),
    MT_COLUMN(mt_comm_row, first_range, "", "row of members", .max = MT_MAX_TABLE_ROWS),
    MT_COLUMN(mt_comm_row, ranges, "", "rows of members", .max = MT_MAX_TABLE_ROWS),
    PLAIN(mt_comm_row, name, "as set by the program"),
};

static const mt_column neighbors[] = {
    COMM(mt_neighbor_row),
    INDEX(mt_neighbor_row, source, "ranks", MT_PEER_FOREIGN, "world rank; -3: foreign"),
};

static const mt_column events[] = {
    PLAIN(mt_event_row, name, "as given to --events"),
    PLAIN(mt_event_row, unit, "of its values"),
    PLAIN(mt_event_row, absent, "why it was not counted; empty if it was"),
    PLAIN(mt_event_row, flags,
          "1 node, 2 requested, 4 sent, 8 received, 16 error, 32 congestion, 64 gauge, 128 energy"),
};

static const mt_column counters[] = {
    THREAD_OR_NODE(mt_counter_row),
    EVENT(mt_counter_row),
    PLAIN(mt_counter_row, total, "in the event's unit"),
    PLAIN(mt_counter_row, in_mpi, "the part inside MPI"),
    NS(mt_counter_row, time_ns, "of the last reading"),
    PLAIN(mt_counter_row, flags, "1 estimated, 2 scaled, 4 saturated, 8 reset, 16 dropped"),
};

static const mt_column site_counters[] = {
    SITE(mt_share_row, owner),
    EVENT(mt_share_row),
    PLAIN(mt_share_row, total, "in the event's unit"),
};

static const mt_column regions[] = {
    PLAIN(mt_region_row, name, "as given by the program"),
    PLAIN(mt_region_row, calls, "visits"),
    NS(mt_region_row, duration_ns, "inner regions included"),
    NS(mt_region_row, mpi_ns, "the part inside MPI"),
};

static const mt_column region_counters[] = {
    INDEX(mt_share_row, owner, "regions", 0, "row of regions"),
    EVENT(mt_share_row),
    PLAIN(mt_share_row, total, "in the event's unit"),
};

#define ONE_SIDED(field, unit, text)                                                               \
    MT_COLUMN(mt_peer_row, field, unit, text "; -1: not counted", .optional = true, .fallback = -1)
static const mt_column peers[] = {
    PEER(mt_peer_row),
    PLAIN(mt_peer_row, messages_sent, "to it"),
    BYTES(mt_peer_row, bytes_sent, "to it"),
    PLAIN(mt_peer_row, messages_received, "from it"),
    BYTES(mt_peer_row, bytes_received, "from it"),
    ONE_SIDED(rma_messages_sent, "", "one-sided, with data for it"),
    ONE_SIDED(rma_bytes_sent, "bytes", "put there"),
    ONE_SIDED(rma_messages_received, "", "one-sided, with data from it"),
    ONE_SIDED(rma_bytes_received, "bytes", "got from there"),
};

static const mt_column sizes[] = {
    MT_COLUMN(mt_size_row, min_bytes, "bytes", "0 or a power of two", .max = INT64_MAX),
    PLAIN(mt_size_row, messages, "from min_bytes to below twice that"),
    BYTES(mt_size_row, bytes, "in those messages"),
};

static const mt_column pending[] = {
    THREAD(mt_pending_row),
    SITE(mt_pending_row, site),
    NS(mt_pending_row, start_ns, "entry, on the node's clock"),
    NS(mt_pending_row, duration_ns, "time in it so far"),
    PLAIN(mt_pending_row, polls, "fruitless polls so far"),
    PLAIN(mt_pending_row, operations, "how many it waits on"),
    INDEX(mt_pending_row, post_site, "sites", -1, "row of sites that posted this one; -1: none"),
    KIND(mt_pending_row),
    COMM(mt_pending_row),
    PEER(mt_pending_row),
    TAG(mt_pending_row),
    BYTES(mt_pending_row, bytes, "as posted"),
    PLAIN(mt_pending_row, sequence, "earlier collectives on comm"),
};

static const mt_column progress[] = {
    COMM(mt_progress_row),
    SITE(mt_progress_row, site),
    PLAIN(mt_progress_row, sequence, "earlier collectives on comm"),
};

static const mt_column last_calls[] = {
    THREAD(mt_last_call_row),
    SITE(mt_last_call_row, site),
    NS(mt_last_call_row, end_ns, "return, on the node's clock"),
};

static const mt_column notes[] = {PLAIN(mt_note_row, text, "a sentence")};

static const mt_column gaps[] = {
    NS(mt_gap_row, start_ns, "on the node's clock"),
    NS(mt_gap_row, end_ns, "on the node's clock"),
};

static const mt_column modules[] = {
    PLAIN(mt_module_row, path, "of a file with code, or of a script"),
    PLAIN(mt_module_row, build_id, "of that file"),
};

static const mt_column frames[] = {
    FRAME(mt_frame_row, parent),
    INDEX(mt_frame_row, module, "modules", -1, "row of modules; -1: in no file"),
    PLAIN(mt_frame_row, offset, "address in that file, or a script's line"),
    PLAIN(mt_frame_row, function_offset, "the same of the function's start; 0: not known"),
    PLAIN(mt_frame_row, name, "of a script's function"),
    PLAIN(mt_frame_row, flags, "1 cut, 2 joined, 4 script"),
};

static const mt_column stacks[] = {
    THREAD(mt_stack_row),
    FRAME(mt_stack_row, frame),
    STATE(mt_stack_row),
    NS(mt_stack_row, duration_ns, "by samples"),
};

static const mt_column last_stacks[] = {
    THREAD(mt_last_stack_row),
    FRAME(mt_last_stack_row, frame),
    STATE(mt_last_stack_row),
    NS(mt_last_stack_row, time_ns, "on the node's clock"),
};

static const mt_column frame_counters[] = {
    FRAME(mt_share_row, owner),
    EVENT(mt_share_row),
    PLAIN(mt_share_row, total, "in the event's unit"),
};

static const mt_column site_paths[] = {
    SITE(mt_site_path_row, site),
    FRAME(mt_site_path_row, frame),
    NS(mt_site_path_row, duration_ns, "in the site's calls by this path"),
    NS(mt_site_path_row, estimated_ns, "the part that was shared out by samples"),
};

static const mt_column times[] = {
    THREAD(mt_time_row),
    STATE(mt_time_row),
    NS(mt_time_row, duration_ns, "within wall time"),
};

static const mt_column idle[] = {
    FRAME(mt_idle_row, frame),
    MT_COLUMN(mt_idle_row, kind, "", "why threads were idle", .names = idle_kind_names),
    STATE(mt_idle_row),
    NS(mt_idle_row, idle_ns, "summed over the idle threads"),
    NS(mt_idle_row, busy_ns, "summed over the others"),
};

static const mt_column files[] = {
    PLAIN(mt_file_row, path, "of a file, or of a folder of further files"),
    FILE_COUNTS(mt_file_row),
};

static const mt_column memory[] = {
    NS(mt_memory_row, time_ns, "on the node's clock"),
    BYTES(mt_memory_row, rss_bytes, "resident"),
};

#define TABLE(...) MT_MEMBER_TABLE(mt_profile, __VA_ARGS__)

const mt_member_table mt_profile_tables[] = {
    TABLE(sites, mt_site_row, "Totals for each MPI function and place that calls it."),
    TABLE(threads, mt_thread_row, "The rank's threads; the first initialised MPI."),
    TABLE(members, mt_range_row, "The members of communicators, as ranges of world ranks."),
    TABLE(comms, mt_comm_row, "Communicators, by rising id."),
    TABLE(neighbors, mt_neighbor_row, "Whom neighbourhood collectives receive from.",
          .optional = true),
    TABLE(events, mt_event_row, "Events that were counted, or could not be."),
    TABLE(counters, mt_counter_row, "The last reading of each counter."),
    TABLE(site_counters, mt_share_row, "Counts inside each site's calls, with interval 0."),
    TABLE(regions, mt_region_row, "Totals for each region."),
    TABLE(region_counters, mt_share_row, "Counts inside each region."),
    TABLE(peers, mt_peer_row, "Point-to-point and one-sided totals for each peer."),
    TABLE(sizes, mt_size_row, "Sent messages by size."),
    TABLE(pending, mt_pending_row, "Calls that had not returned, a row for each thing awaited."),
    TABLE(progress, mt_progress_row, "The latest collective on each communicator."),
    TABLE(last_calls, mt_last_call_row, "The last call that each thread completed."),
    TABLE(notes, mt_note_row, "What went wrong or is missing."),
    TABLE(gaps, mt_gap_row, "Spans that the timeline leaves out.", .optional = true),
    TABLE(modules, mt_module_row, "The files that frames lie in.", .optional = true),
    TABLE(frames, mt_frame_row, "The tree of calls; parents come first.", .optional = true),
    TABLE(stacks, mt_stack_row, "Time outside MPI by thread, stack and state.", .optional = true),
    TABLE(last_stacks, mt_last_stack_row, "Where each thread last stood outside MPI.",
          .optional = true),
    TABLE(frame_counters, mt_share_row, "Counts outside MPI by stack.", .optional = true),
    TABLE(site_paths, mt_site_path_row, "MPI time by site and call path.", .optional = true),
    TABLE(times, mt_time_row, "Each thread's life by state.", .optional = true),
    TABLE(idle, mt_idle_row, "Idle time by what the other threads did.", .optional = true),
    TABLE(files, mt_file_row, "I/O by path.", .optional = true),
    TABLE(memory, mt_memory_row, "Readings of resident memory.", .optional = true),
    {.schema.name = NULL},
};
