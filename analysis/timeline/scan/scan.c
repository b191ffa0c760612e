#include "timeline/scan/scan.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/rows.h"
#include "timeline/clocks/collectives.h"
#include "timeline/engine/partition.h"
#include "timeline/engine/step.h"
#include "timeline/ranks/sample.h"
#include "timeline/scan/collectives.h"
#include "timeline/scan/ending.h"
#include "timeline/scan/messages.h"
#include "timeline/scan/one_sided.h"
#include "timeline/waits/dependency.h"
#include "timeline/waits/targets.h"
#include "timeline/waits/unfinished.h"

enum { SPANS, SENDS, RECEIVES, DEPENDENCIES, INTERVALS, ACCESSES, STANDINGS, SAMPLES, GAPS };
enum { USUAL_PERIOD_NS = 10000000 }; /* at which states are found where stacks are refused */

typedef struct {
    mt_ranks *ranks;
    mt_scratch *scratch;
    mt_shuffle *notes;
} job_scan;

typedef struct {
    mt_profile profile;
    mt_calls calls;
    mt_message_scan messages;
    mt_collective_scan collectives;
    mt_one_sided_scan one_sided;
    const mt_comm_row *comm; /* the one last looked up */
    int64_t one_sided_bytes; /* that no call has made sure of yet */
} rank_scan;

/* One-sided data moves in the call that names it, or in the next that synchronises. */
static void count_one_sided(rank_scan *scan, const mt_op_row *row, const mt_timed_call *call)
{
    if (row->kind >= MT_OP_PUT && row->kind <= MT_OP_ACCUMULATE) {
        int64_t bytes = MAX(row->bytes_sent, row->bytes_received);
        mt_call_count_message(call, bytes);
        mt_add(&scan->one_sided_bytes, bytes);
    } else if (scan->one_sided_bytes && (row->kind == MT_OP_BARRIER || row->kind == MT_OP_UNLOCK ||
                                         row->kind == MT_OP_FLUSH)) {
        mt_call_count_message(call, scan->one_sided_bytes);
        scan->one_sided_bytes = 0;
    }
}

static inline mt_status take_operation(rank_scan *scan, const mt_op_row *row, int64_t order)
{
    if (row->flags & MT_OP_CANCELLED)
        return MT_OK;
    if (row->call >= scan->calls.count)
        MT_TRY(mt_calls_read_through(&scan->calls, row->call));
    if (!scan->comm || scan->comm->id != row->comm)
        scan->comm = mt_profile_comm(&scan->profile, row->comm);
    const mt_timed_call *call = mt_calls_find(&scan->calls, row->call);
    if (call && call->span && row->kind != MT_OP_PROBE)
        call->span->flags |= MT_SPAN_POSTS;
    if (call && row->kind > MT_OP_PROBE)
        count_one_sided(scan, row, call);
    if (row->kind >= MT_OP_SEND && row->kind <= MT_OP_PROBE)
        return mt_message_scan_take(&scan->messages, row, order, scan->comm, call);
    if (mt_op_is_collective(row->kind))
        return mt_collective_scan_take(&scan->collectives, row, scan->comm, call);
    if ((row->kind >= MT_OP_PUT && row->kind <= MT_OP_ACCUMULATE) ||
        (row->kind >= MT_OP_LOCK && row->kind <= MT_OP_FLUSH))
        return mt_one_sided_scan_take(&scan->one_sided, row, scan->comm, call);
    return MT_OK;
}

/* Reads all operations, and with them all calls. */
static mt_status read_operations(rank_scan *scan)
{
    mt_reader *reader;
    mt_op_row rows[MT_SCAN_BATCH_ROWS];
    int64_t order = 0;
    MT_TRY(mt_reader_open(scan->calls.file, &mt_rank_streams[MT_STREAM_OPERATIONS], NULL, &reader));
    for (size_t count = MT_SCAN_BATCH_ROWS; count == MT_SCAN_BATCH_ROWS;) {
        MT_TRY(mt_reader_read(reader, rows, MT_SCAN_BATCH_ROWS, &count));
        for (const mt_op_row *row = rows, *end = rows + count; row < end; row++)
            MT_TRY(take_operation(scan, row, order++));
    }
    return mt_calls_read_through(&scan->calls, INT64_MAX);
}

/* The other signals are how a launcher or a user ends a job. */
static bool has_crashed(const mt_rank_info *info)
{
    int ended_by = info->end_signal;
    return info->ending == MT_ENDING_ABORTED || info->ending == MT_ENDING_EXITED ||
           (ended_by && ended_by != SIGTERM && ended_by != SIGKILL && ended_by != SIGINT &&
            ended_by != SIGHUP);
}

static mt_status learn_facts(const rank_scan *scan, int32_t rank_count)
{
    const mt_rank_info *info = &scan->profile.info;
    mt_rank_facts *facts = scan->calls.facts;
    if (info->rank != scan->calls.rank || info->world_size != rank_count)
        return mt_fail(MT_ERR_CONFLICT, "%s holds rank %d of %d", mt_file_path(scan->calls.file),
                       info->rank, info->world_size);
    if (info->start_ns < 0) /* it ended inside MPI_Init */
        return MT_OK;
    if (!mt_is_node_time(info->start_ns) || info->end_ns >= MT_MAX_NODE_NS)
        return mt_fail(MT_ERR_CORRUPT, "%s is damaged: its start or end is an impossible time",
                       mt_file_path(scan->calls.file));
    facts->has_clock = true;
    facts->has_timeline = !info->profile_mode;
    facts->epoch_offset_ns = info->epoch_offset_ns;
    facts->start_ns = info->start_ns;
    facts->last_return_ns = facts->end_ns = MAX(info->end_ns, info->start_ns);
    facts->finalized = info->ending == MT_ENDING_FINALIZED;
    facts->crashed = !facts->finalized && has_crashed(info);
    facts->died_ns = !facts->finalized && mt_is_node_time(info->died_ns) ? info->died_ns : 0;
    facts->is_cut = info->profile_mode || info->timeline_end_ns >= 0 || info->damaged ||
                    info->ending == MT_ENDING_RUNNING;
    facts->was_paused = info->paused_ns > 0;
    facts->has_gaps = facts->is_cut || facts->was_paused;
    facts->mpi_ns = info->mpi_ns;
    facts->weight_factor = 1;
    return MT_OK;
}

static mt_status read_samples(rank_scan *scan, mt_shuffle_writer *samples)
{
    const mt_calls *calls = &scan->calls;
    const mt_rank_info *info = &scan->profile.info;
    mt_rank_facts *facts = calls->facts;
    bool has_period = info->sample_period_ns > 0 && mt_is_node_time(info->sample_period_ns);
    facts->sample_period_ns = has_period ? info->sample_period_ns : USUAL_PERIOD_NS;
    MT_TRY(mt_scan_samples(calls->file, calls->paths.given, calls->rank,
                           mt_calls_main_thread(calls), facts, samples));
    facts->has_unseen_noise = info->paused_ns > 0 || (!facts->has_samples && info->preemptions > 0);
    return MT_OK;
}

static mt_status scan_file(const job_scan *job, rank_scan *scan, mt_shuffle_writer *out)
{
    mt_calls *calls = &scan->calls;
    MT_TRY(mt_rank_open(job->ranks->paths[calls->rank], &calls->file, &scan->profile));
    MT_TRY(learn_facts(scan, job->ranks->count));
    if (!calls->facts->has_timeline)
        return MT_OK;
    mt_status status = mt_rank_read_call_tables(calls->file, &scan->profile);
    if (status == MT_OK)
        status = mt_calls_open(calls, job->scratch);
    if (status != MT_OK) {
        calls->facts->has_timeline = false;
        return status;
    }
    calls->facts->finalized = mt_profile_reached_finalize(&scan->profile);
    calls->facts->has_gaps |= scan->profile.gaps.count > 0;
    mt_collective_scan_open(&scan->collectives, &scan->profile);
    status = read_operations(scan);
    mt_calls_give_up_awaiting(calls);
    mt_message_scan_close(&scan->messages);
    mt_one_sided_scan_close(&scan->one_sided);
    mt_scan_ending(calls, &out[STANDINGS]);
    MT_TRY(status);
    return read_samples(scan, &out[SAMPLES]);
}

static void add_note(mt_shuffle *notes, const mt_calls *calls)
{
    char text[MT_NOTE_SIZE];
    snprintf(text, sizeof text, "Waits and messages leave out %s of rank %d's timeline: %s",
             calls->count ? "the rest" : "all", calls->rank, mt_error_text());
    mt_packet packet = {.from = calls->rank, .size = strlen(text) + 1};
    mt_shuffle_store(notes, &packet, 1, (mt_bytes){text, packet.size});
}

static mt_status scan_rank(void *context, int32_t rank, int32_t thread, mt_shuffle_writer *out)
{
    (void)thread;
    const job_scan *job = context;
    mt_rank_facts *facts = &job->ranks->facts[rank];
    facts->is_cut = facts->has_gaps = true;
    if (!job->ranks->paths[rank])
        return MT_OK;
    rank_scan scan = {
        .calls = {rank, facts, NULL, &scan.profile, .spans = &out[SPANS],
                  .dependencies = &out[DEPENDENCIES], .gaps = &out[GAPS],
                  .paths = {&job->ranks->given[rank], .next_ns = INT64_MAX}},
        .messages = {&scan.calls, .sends = &out[SENDS], .receives = &out[RECEIVES]},
        .collectives = {&scan.calls,
                        .intervals = job->ranks->node_count > 1 ? &out[INTERVALS] : NULL},
        .one_sided = {&scan.calls, .accesses = &out[ACCESSES]},
    };
    mt_status status = scan_file(job, &scan, out);
    if (status != MT_OK && status != MT_ERR_NO_MEMORY) {
        facts->is_cut = facts->has_gaps = true;
        add_note(job->notes, &scan.calls);
        status = MT_OK;
    }
    mt_status regions_status = mt_calls_free(&scan.calls);
    mt_file_close(scan.calls.file);
    mt_profile_free(&scan.profile);
    return status != MT_OK ? status : regions_status;
}

static void open_rows(mt_scanned *rows, int32_t ranks, mt_scratch *scratch)
{
    mt_shuffle_open(&rows->spans, sizeof(mt_span), ranks, scratch);
    mt_shuffle_open(&rows->sends, sizeof(mt_message_end), ranks, scratch);
    mt_shuffle_open(&rows->receives, sizeof(mt_message_end), ranks, scratch);
    mt_shuffle_open(&rows->dependencies, sizeof(mt_dependency), ranks, scratch);
    mt_shuffle_open(&rows->intervals, sizeof(mt_collective_interval), MT_INTERVAL_BUCKETS, scratch);
    mt_shuffle_open(&rows->accesses, sizeof(mt_slow_access), ranks, scratch);
    mt_shuffle_open(&rows->standings, sizeof(mt_standing), 1, scratch);
    mt_shuffle_open(&rows->samples, sizeof(mt_thread_sample), ranks, scratch);
    mt_shuffle_open(&rows->gaps, sizeof(mt_time_range), ranks, scratch);
    mt_shuffle_open(&rows->notes, sizeof(int64_t), 1, scratch);
    rows->sends.by_sender = rows->accesses.by_sender = true;
    rows->spans.is_reread = rows->samples.is_reread = rows->gaps.is_reread = true;
}

mt_status mt_scan_ranks(const mt_team *team, mt_ranks *ranks, mt_scratch *scratch, mt_scanned *rows)
{
    open_rows(rows, ranks->count, scratch);
    mt_step step = {"reading the timelines",
                    ranks->firsts,
                    scan_rank,
                    &(job_scan){ranks, scratch, &rows->notes},
                    {[SPANS] = &rows->spans,
                     [SENDS] = &rows->sends,
                     [RECEIVES] = &rows->receives,
                     [DEPENDENCIES] = &rows->dependencies,
                     [INTERVALS] = &rows->intervals,
                     [ACCESSES] = &rows->accesses,
                     [STANDINGS] = &rows->standings,
                     [SAMPLES] = &rows->samples,
                     [GAPS] = &rows->gaps},
                    {&rows->notes}};
    MT_TRY(mt_step_run(team, &step));
    return mt_partition_share(team, ranks->firsts, ranks->facts, sizeof *ranks->facts);
}

void mt_scanned_close(mt_scanned *rows)
{
    mt_shuffle *all[] = {&rows->spans,     &rows->sends,    &rows->receives,  &rows->dependencies,
                         &rows->intervals, &rows->accesses, &rows->standings, &rows->samples,
                         &rows->gaps,      &rows->notes};
    for (size_t i = 0; i < MT_COUNT(all); i++)
        mt_shuffle_close(all[i]);
}
