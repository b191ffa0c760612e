#include "model/store.h"

#include "base/rows.h"
#include "model/columns.h"
#include "model/store_code.h"

const mt_format mt_job_format = {"mpitally job", 2};
const char *const mt_note_kind_names[] = {"remark", "gap", "timeline_gap", NULL};
const char *const mt_thread_role_names[] = {"worker", "caller", "mpi", NULL};

#define QUALITY(row, field)                                                                        \
    PLAIN(row, field, "1 split by time, 2 multiplexed, 4 saturated, 8 reset, 16 dropped")
#define PLACE(field, field_type, text)                                                             \
    {                                                                                              \
        .name = #field, .type = (field_type), .offset = offsetof(mt_job_site, place.field),        \
        .unit = "", .description = (text)                                                          \
    }

static const mt_column info_columns[] = {
    MT_COLUMN(mt_job_info, ranks, "", "size of MPI_COMM_WORLD", .min = 1, .max = MT_MAX_RANKS),
    PLAIN(mt_job_info, complete, "1: every rank was read, undamaged, and finalized"),
    PLAIN(mt_job_info, running, "1: a rank still ran"),
    PLAIN(mt_job_info, command, "of the first rank"),
    PLAIN(mt_job_info, mpi_library, "as MPI names itself"),
    PLAIN(mt_job_info, tool_version, "that recorded the run"),
    PLAIN(mt_job_info, job_id, "from the launcher"),
    MT_COLUMN(mt_job_info, launch_epoch_ns, "ns", "the median node's call of MPI_Init, since 1970"),
    MT_COLUMN(mt_job_info, analysis, "", "that made this file", .optional = true),
    ADDED(mt_job_info, useful_run_ns, "ns", "run time: without pauses and the tool's cost"),
    NS(mt_job_info, wall_ns, "the longest rank's"),
    COUNT(mt_job_info, messages, "point-to-point, as sent"),
    BYTES(mt_job_info, message_bytes, "in those messages"),
    NS(mt_job_info, overhead_ns, "the tool's, on the mean rank; an estimate"),
    PLAIN(mt_job_info, load_balance, "mean / longest compute time"),
    PLAIN(mt_job_info, communication_efficiency, "longest compute time / run time"),
    PLAIN(mt_job_info, parallel_efficiency, "mean compute time / run time"),
    PLAIN(mt_job_info, serialisation_efficiency, "longest compute time / ideal run time"),
    PLAIN(mt_job_info, transfer_efficiency, "ideal run time / run time"),
    PLAIN(mt_job_info, stamp, "hash of the rank files' sizes and times; 0: provisional"),
};

static const mt_schema info_schema = MT_SCHEMA("/", mt_job_info, info_columns, "The job");

static const mt_column nodes[] = {
    PLAIN(mt_job_node, name, "host name"),
    PLAIN(mt_job_node, ranks, "how many ran there"),
    BYTES(mt_job_node, wire_sent, "by the interconnect's counters, other jobs included"),
    BYTES(mt_job_node, wire_received, "likewise"),
    BYTES(mt_job_node, mpi_sent, "point-to-point, to other nodes"),
    BYTES(mt_job_node, mpi_received, "point-to-point, from other nodes"),
    ADDED(mt_job_node, energy_uj, "uJ", "of the whole node, other jobs included"),
};

static const mt_column functions[] = {
    PLAIN(mt_job_function, name, "the C name"),
    COUNT(mt_job_function, calls, "of all ranks"),
    NS(mt_job_function, duration_ns, "of all ranks"),
    BYTES(mt_job_function, bytes_sent, "of all ranks"),
    BYTES(mt_job_function, bytes_received, "of all ranks"),
    PLAIN(mt_job_function, outside_wall, "1: MPI_Init, MPI_Init_thread or MPI_Finalize"),
};

static const mt_column sites[] = {
    ROW_OF(mt_job_site, function, "functions"),
    PLACE(caller, MT_TYPE_TEXT, "the calling function, or module+offset"),
    PLACE(file, MT_TYPE_TEXT, "source file; empty: not known"),
    PLACE(line, MT_TYPE_I32, "0: not known"),
    PLACE(offset, MT_TYPE_U32, "into the caller, if only its symbol is known"),
    COUNT(mt_job_site, calls, "polls included"),
    NS(mt_job_site, duration_ns, "of all ranks"),
    COUNT(mt_job_site, polls, "fruitless ones"),
    NS(mt_job_site, poll_ns, "in those polls"),
    BYTES(mt_job_site, bytes_sent, "by the operations posted here"),
    BYTES(mt_job_site, bytes_received, "by the operations posted here"),
    COUNT(mt_job_site, messages_sent, "point-to-point"),
    BYTES(mt_job_site, message_bytes, "in those messages"),
    PLAIN(mt_job_site, ranks, "how many called it"),
    PLAIN(mt_job_site, max_rank, "the one that spent longest here"),
    NS(mt_job_site, max_ns, "that rank's time here"),
};

static const mt_column addresses[] = {
    PLAIN(mt_job_address, module, "program or library"),
    PLAIN(mt_job_address, build_id, "of that file"),
    PLAIN(mt_job_address, offset, "the return address in that file"),
    ROW_OF(mt_job_address, site, "sites"),
};

static const mt_column rank_sites[] = {ROW_OF(mt_job_rank_site, site, "sites")};

static const mt_column ranks[] = {
    RANK(mt_job_rank, rank),
    ROW_OF(mt_job_rank, node, "nodes"),
    PLAIN(mt_job_rank, pid, "process id"),
    MT_COLUMN(mt_job_rank, ending, "", "how it ended", .names = mt_ending_names,
              .unknown_is_zero = true),
    MT_COLUMN(mt_job_rank, start_ns, "ns", "the return of MPI_Init, on its node's clock"),
    NS(mt_job_rank, wall_ns, "from there to the call of MPI_Finalize"),
    NS(mt_job_rank, mpi_ns, "with a thread in MPI"),
    NS(mt_job_rank, compute_ns, "wall - mpi - tool - paused"),
    NS(mt_job_rank, tool_ns, "in mpitally, outside MPI"),
    NS(mt_job_rank, paused_ns, "with recording paused"),
    NS(mt_job_rank, overhead_ns, "tool time, and the tool's estimated part of MPI time"),
    NS(mt_job_rank, timeline_ns, "the part of wall time that the timeline covers"),
    COUNT(mt_job_rank, calls, "polls included"),
    COUNT(mt_job_rank, polls, "fruitless ones"),
    NS(mt_job_rank, poll_ns, "in those polls"),
    PLAIN(mt_job_rank, cpus, "affinity list"),
    PLAIN(mt_job_rank, start_cpu, "where it ran at the start"),
    PLAIN(mt_job_rank, end_cpu, "where it ran at the end"),
    PLAIN(mt_job_rank, preemptions, "involuntary context switches"),
    MT_COLUMN(mt_job_rank, first_site, "", "its first row of rank_sites", .max = INT32_MAX),
    MT_COLUMN(mt_job_rank, sites, "", "how many rows it has there", .max = INT32_MAX),
    MT_COLUMN(mt_job_rank, end_signal, "", "that killed it; 0: none was seen", .optional = true),
    MT_COLUMN(mt_job_rank, exit_status, "", "given to exit or MPI_Abort", .optional = true),
    ADDED(mt_job_rank, died_ns, "ns", "when it was found to be gone, in job time"),
    MT_COLUMN(mt_job_rank, last_site, "", "row of sites, of the call that it completed last",
              .rows_of = "sites", .min = MT_ABSENT, .optional = true, .fallback = MT_ABSENT),
    ADDED(mt_job_rank, last_end_ns, "ns", "the end of that call, in job time"),
    MT_COLUMN(mt_job_rank, group, "", "ranks with the same job share one", .rows_of = "world",
              .optional = true),
    ADDED(mt_job_rank, startup_ns, "ns", "from the start of the process to start_ns"),
    ADDED(mt_job_rank, peak_rss_bytes, "bytes", "the most resident memory"),
    ADDED(mt_job_rank, sample_period_ns, "ns", "between a thread's stacks"),
    MT_COLUMN(mt_job_rank, allowed_cpus, "", "that the job was given on its node",
              .optional = true),
};

static const mt_column calls[] = {
    RANK(mt_job_call, rank),
    ROW_OF(mt_job_call, function, "functions"),
    COUNT(mt_job_call, calls, "polls included"),
    NS(mt_job_call, duration_ns, "of all threads"),
    BYTES(mt_job_call, bytes_sent, "sent or written"),
    BYTES(mt_job_call, bytes_received, "received or read"),
};

static const mt_column matrix[] = {
    RANK(mt_job_pair, sender),
    RANK(mt_job_pair, receiver),
    COUNT(mt_job_pair, messages, "point-to-point"),
    BYTES(mt_job_pair, bytes, "in those messages"),
    ADDED(mt_job_pair, rma_messages, "", "one-sided, by the way the data went"),
    ADDED(mt_job_pair, rma_bytes, "bytes", "in those"),
};

static const mt_column sizes[] = {
    MT_COLUMN(mt_size_row, min_bytes, "bytes", "at least this, and less than twice this"),
    COUNT(mt_size_row, messages, "point-to-point"),
    BYTES(mt_size_row, bytes, "in those messages"),
};

static const mt_column threads[] = {
    RANK(mt_job_thread, rank),
    PLAIN(mt_job_thread, thread, "0 initialised MPI"),
    PLAIN(mt_job_thread, os_id, "the kernel's id"),
    MT_COLUMN(mt_job_thread, role, "", "what it is for", .names = mt_thread_role_names,
              .unknown_is_zero = true),
    PLAIN(mt_job_thread, name, "the kernel's name"),
    MT_COLUMN(mt_job_thread, cpus, "", "its affinity list", .optional = true),
    MT_COLUMN(mt_job_thread, start_ns, "ns", "since the rank's start", .max = INT64_MAX,
              .optional = true),
    ADDED(mt_job_thread, mpi_preempted_ns, "ns", "waiting for a core inside MPI"),
};

static const mt_column events[] = {
    PLAIN(mt_job_event, name, "as PAPI spells it"),
    PLAIN(mt_job_event, unit, "of its counts"),
    PLAIN(mt_job_event, absent, "why some rank did not count it"),
    PLAIN(
        mt_job_event, flags,
        "1 node's, 2 requested, 4 sent, 8 received, 16 error, 32 congestion, 64 gauge, 128 energy"),
    QUALITY(mt_job_event, quality),
    PLAIN(mt_job_event, holders, "ranks that counted it, or nodes for a node's event"),
    PLAIN(mt_job_event, min_holder, "the rank or node with the least"),
    PLAIN(mt_job_event, max_holder, "the rank or node with the most"),
    COUNT(mt_job_event, sum, "over the holders"),
    COUNT(mt_job_event, min, "of a holder"),
    COUNT(mt_job_event, max, "of a holder"),
    COUNT(mt_job_event, in_mpi, "the part of the sum counted inside MPI"),
};

static const mt_column counters[] = {
    RANK(mt_job_counter, rank),
    PLAIN(mt_job_counter, thread, "the rank's thread"),
    ROW_OF(mt_job_counter, event, "events"),
    COUNT(mt_job_counter, total, "in the event's unit"),
    COUNT(mt_job_counter, in_mpi, "the part counted inside MPI"),
    QUALITY(mt_job_counter, flags),
};

static const mt_column network[] = {
    ROW_OF(mt_job_network, node, "nodes"),
    ROW_OF(mt_job_network, event, "events"),
    COUNT(mt_job_network, total, "in the event's unit"),
    QUALITY(mt_job_network, flags),
};

static const mt_column rates[] = {
    MT_COLUMN(mt_job_rate, node, "", "row of nodes; -1: all", .rows_of = "nodes", .min = -1),
    NS(mt_job_rate, start_ns, "in job time"),
    NS(mt_job_rate, duration_ns, "of the step"),
    BYTES(mt_job_rate, bytes_sent, "on the wire"),
    BYTES(mt_job_rate, bytes_received, "on the wire"),
};

static const mt_column site_counters[] = {
    ROW_OF(mt_job_share, owner, "sites"),
    ROW_OF(mt_job_share, event, "events"),
    COUNT(mt_job_share, total, "of all ranks"),
};

static const mt_column regions[] = {PLAIN(mt_job_region, name, "as the program gave it")};

static const mt_column rank_regions[] = {
    RANK(mt_job_rank_region, rank),
    ROW_OF(mt_job_rank_region, region, "regions"),
    COUNT(mt_job_rank_region, calls, "visits"),
    NS(mt_job_rank_region, duration_ns, "inner regions included"),
    NS(mt_job_rank_region, mpi_ns, "the part inside MPI"),
};

static const mt_column region_counters[] = {
    ROW_OF(mt_job_share, owner, "regions"),
    ROW_OF(mt_job_share, event, "events"),
    COUNT(mt_job_share, total, "of all ranks"),
};

static const mt_column comms[] = {
    PLAIN(mt_job_comm, key, "unique in the run"),
    PLAIN(mt_job_comm, name, "from MPI_Comm_set_name"),
    PLAIN(mt_job_comm, members, "world ranks of the local group; cut if long"),
    PLAIN(mt_job_comm, size, "of the local group"),
    PLAIN(mt_job_comm, remote_size, "0 but for an intercommunicator"),
};

static const mt_column pending[] = {
    RANK(mt_job_pending, rank),
    PLAIN(mt_job_pending, thread, "the rank's thread"),
    ROW_OF(mt_job_pending, site, "sites"),
    MT_COLUMN(mt_job_pending, kind, "", "the awaited operation", .names = mt_op_kind_names,
              .unknown_is_zero = true),
    PLAIN(mt_job_pending, peer, "world rank; -1: none, -2: any, -3: foreign"),
    PLAIN(mt_job_pending, tag, "-1: none, -2: any"),
    NS(mt_job_pending, duration_ns, "up to the rank's last sign of life"),
    PLAIN(mt_job_pending, polls, "fruitless ones, if it was polling"),
};

static const mt_column notes[] = {
    MT_COLUMN(mt_job_note, kind, "", "what it bears on", .names = mt_note_kind_names,
              .unknown_is_zero = true),
    PLAIN(mt_job_note, text, "a sentence"),
};

static const mt_member_table tables[] = {
    TABLE(nodes, mt_job_node, "A row per host"),
    TABLE(functions, mt_job_function, "A row per MPI function"),
    TABLE(sites, mt_job_site, "A row per function and call site"),
    TABLE(addresses, mt_job_address, "The return addresses behind each site"),
    TABLE(rank_sites, mt_job_rank_site, "The job's site for each row of each rank's sites"),
    TABLE(ranks, mt_job_rank, "A row per rank that could be read"),
    TABLE(calls, mt_job_call, "A row per rank and function"),
    TABLE(matrix, mt_job_pair, "A row per pair of ranks with traffic"),
    TABLE(sizes, mt_size_row, "A row per class of message size"),
    TABLE(threads, mt_job_thread, "A row per thread"),
    TABLE(events, mt_job_event, "A row per event, with its statistics"),
    TABLE(counters, mt_job_counter, "A row per thread and event"),
    TABLE(network, mt_job_network, "A row per node and event"),
    TABLE(rates, mt_job_rate, "A row per node and step of time"),
    TABLE(site_counters, mt_job_share, "A row per site and event"),
    TABLE(regions, mt_job_region, "A row per region"),
    TABLE(rank_regions, mt_job_rank_region, "A row per rank and region"),
    TABLE(region_counters, mt_job_share, "A row per region and event"),
    TABLE(comms, mt_job_comm, "A row per communicator"),
    TABLE(pending, mt_job_pending, "A row per operation of each unfinished call"),
    TABLE(notes, mt_job_note, "What is missing or went wrong"),
    {.schema.name = NULL},
};

mt_status mt_job_save(mt_file *file, const mt_job *job)
{
    MT_TRY(mt_record_write(file, &info_schema, &job->info));
    MT_TRY(mt_tables_write(file, tables, job));
    MT_TRY(mt_tables_write(file, mt_code_tables, job));
    return mt_timeline_save(file, &job->timeline);
}

/* The references that the columns' own checks cannot see. */
static bool is_sound(const mt_job *job)
{
    bool sound = job->ranks.count > 0 && job->timeline.clocks.count <= job->nodes.count;
    MT_EACH (rank, &job->ranks)
        sound &= rank == job->ranks.rows || rank->rank > rank[-1].rank;
    MT_EACH (event, &job->events)
        if (event->flags & MT_EVENT_NODE && event->holders > 0)
            sound &= (size_t)event->min_holder < job->nodes.count &&
                     (size_t)event->max_holder < job->nodes.count;
    int64_t count = (int64_t)job->sites.count;
    MT_EACH (origin, &job->timeline.origins)
        sound &= origin->site_before < count && origin->site_after < count &&
                 origin->waiting_site < count && origin->region < (int64_t)job->regions.count;
    MT_EACH (share, &job->timeline.path_sites)
        sound &= share->site < count;
    return sound;
}

static mt_status load_tables(mt_file *file, mt_job *job)
{
    MT_TRY(mt_record_read(file, &info_schema, &job->texts, &job->info));
    MT_TRY(mt_file_declare(file, "world", job->info.ranks));
    MT_TRY(mt_tables_read(file, tables, &job->texts, job));
    MT_TRY(mt_tables_read(file, mt_code_tables, &job->texts, job));
    MT_TRY(mt_timeline_load(file, &job->timeline));
    if (!is_sound(job) || !mt_code_is_sound(job))
        return mt_fail(MT_ERR_CORRUPT, "%s is damaged: its tables are at odds with each other",
                       mt_file_path(file));
    return mt_job_keep(job, mt_file_path(file), &job->path);
}

mt_status mt_job_load(const char *path, mt_job *job)
{
    *job = (mt_job){0};
    mt_file *file;
    MT_TRY(mt_file_open(path, &mt_job_format, &file));
    mt_status status = load_tables(file, job);
    mt_file_close(file);
    if (status != MT_OK)
        mt_job_close(job);
    return status;
}

void mt_job_close(mt_job *job)
{
    mt_tables_free(tables, job);
    mt_tables_free(mt_code_tables, job);
    mt_timeline_free(&job->timeline);
    if (!job->window.is_set)
        mt_run_close(&job->run);
    mt_pool_free(&job->texts);
    *job = (mt_job){0};
}
