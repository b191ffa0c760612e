#include "timeline/tables/tables.h"

#include <stdlib.h>

const char *const mt_wait_kind_names[] = {"late_sender", "late_receiver", "collective", "finalize",
                                          "lock",        "late_target",   "unfinished", NULL};

const char *const mt_phase_names[] = {"steady", "setup", "outlier", "end", NULL};
static const char *const excess_names[] = {"setup", "outliers", "slowdown", NULL};
static const char *const remedy_names[] = {"balance",    "group_balance", "io",        "sleep",
                                           "preemption", "latency",       "bandwidth", NULL};

#define TOTAL(field, unit, ...) MT_COLUMN(mt_timeline_totals, field, unit, __VA_ARGS__)
static const mt_column total_columns[] = {
    TOTAL(traced_ranks, "", "ranks that have a timeline"),
    TOTAL(whole, "", "1 if every rank has a timeline with no pause, stop or damage"),
    TOTAL(run_ns, "ns", "from the first return of MPI_Init to the last rank's end"),
    TOTAL(matched, "", "messages with both ends known"),
    TOTAL(ambiguous, "", "messages whose place in their channel cannot be known"),
    TOTAL(unmatched_sends, "", "sends that were never received"),
    TOTAL(unmatched_receives, "", "receives for which nothing was sent"),
    TOTAL(unseen_sends, "", "sends whose other end is not in the trace"),
    TOTAL(unseen_receives, "", "receives whose other end is not in the trace"),
    TOTAL(wait_ns, "ns", "waiting, of all ranks and kinds"),
    TOTAL(ideal_ns, "ns", "the run time on an ideal network, or -1"),
    TOTAL(ideal_estimated, "", "1 if ideal_ns is an estimate"),
    TOTAL(stalled_ns, "ns",
          "the end of the run, with every living rank in an unfinished call, or -1",
          .optional = true, .fallback = -1),
    TOTAL(left_out_ns, "ns", "what a thinned timeline leaves out on some rank", .max = INT64_MAX,
          .optional = true),
    TOTAL(covered_ns, "ns", "if there is any: the time that waits and gains are estimated for",
          .max = INT64_MAX, .optional = true),
    TOTAL(clock_uncertainty_ns, "ns", "the largest of the nodes', or -1"),
    TOTAL(clock_violation_ns, "ns", "the most by which the fit leaves an effect before its cause"),
    TOTAL(path_sampled, "", "1 if the table of path segments is coarser than the path"),
    TOTAL(lanes, "", "groups of ranks in the table of bins", .max = MT_MAX_LANES),
    TOTAL(ranks_per_lane, "", "consecutive ranks in a lane", .max = INT32_MAX),
    TOTAL(bins, "", "bins in a lane", .max = MT_MAX_BINS),
    TOTAL(bin_ns, "ns", "the width of a bin", .max = INT64_MAX),
};
static const mt_schema totals_schema =
    MT_SCHEMA("timeline", mt_timeline_totals, total_columns, "What the ranks' timelines add up to");

static const mt_column clock_columns[] = {
    MT_COLUMN(mt_node_clock, anchor_ns, "ns", "a moment on the node's clock"),
    MT_COLUMN(mt_node_clock, anchor_job_ns, "ns", "the same moment in job time"),
    MT_COLUMN(mt_node_clock, drift, "", "job seconds per node second, minus 1"),
    MT_COLUMN(mt_node_clock, offset_ns, "ns", "the correction to the node's real-time clock"),
    MT_COLUMN(mt_node_clock, uncertainty_ns, "ns", "against the first node, or -1"),
};
const mt_schema mt_node_clock_schema =
    MT_SCHEMA("timeline/clocks", mt_node_clock, clock_columns, "A row per node");

#define RANK(row, field, text) MT_COLUMN(row, field, "", text, .max = INT32_MAX)
#define JOB_ROW(row, field, text) MT_COLUMN(row, field, "", text, .min = -1, .max = INT32_MAX)

static const mt_column wait_columns[] = {
    RANK(mt_wait_row, rank, "who waited"),
    MT_COLUMN(mt_wait_row, kind, "", "for what", .names = mt_wait_kind_names),
    JOB_ROW(mt_wait_row, cause_rank,
            "where the chain of waits began; -1: unknown, or many small ones"),
    MT_COLUMN(mt_wait_row, wait_ns, "ns", "how long"),
};
const mt_schema mt_wait_schema =
    MT_SCHEMA("timeline/waits", mt_wait_row, wait_columns, "A row per rank, kind and cause");

static const mt_column origin_columns[] = {
    JOB_ROW(mt_origin_row, cause_rank,
            "where the chain of waits began; -1: unknown, or many small ones"),
    JOB_ROW(mt_origin_row, site_before, "the call before the compute stretch"),
    JOB_ROW(mt_origin_row, site_after, "the call after it"),
    JOB_ROW(mt_origin_row, region, "its innermost region"),
    JOB_ROW(mt_origin_row, waiting_site, "where other ranks waited"),
    MT_COLUMN(mt_origin_row, kind, "", "for what", .names = mt_wait_kind_names),
    MT_COLUMN(mt_origin_row, direct_ns, "ns", "waited for the cause itself"),
    MT_COLUMN(mt_origin_row, chained_ns, "ns", "waited for a rank that the cause had held up"),
};
const mt_schema mt_origin_schema = MT_SCHEMA("timeline/origins", mt_origin_row, origin_columns,
                                             "A row per compute stretch, waiting site and kind");

static const mt_column path_columns[] = {
    RANK(mt_path_row, rank, "who holds the path"),
    MT_COLUMN(mt_path_row, start_ns, "ns", "from when"),
    MT_COLUMN(mt_path_row, end_ns, "ns", "until when"),
};
const mt_schema mt_path_schema =
    MT_SCHEMA("timeline/path", mt_path_row, path_columns, "A row per segment of the critical path");

static const mt_column path_rank_columns[] = {
    RANK(mt_path_rank_row, rank, "a rank on the critical path"),
    MT_COLUMN(mt_path_rank_row, compute_ns, "ns", "on the path, outside MPI"),
    MT_COLUMN(mt_path_rank_row, mpi_ns, "ns", "on the path, inside MPI"),
};
const mt_schema mt_path_rank_schema = MT_SCHEMA("timeline/path_ranks", mt_path_rank_row,
                                                path_rank_columns, "Shares of the critical path");

static const mt_column path_site_columns[] = {
    JOB_ROW(mt_path_site_row, site, "a call site on the critical path"),
    MT_COLUMN(mt_path_site_row, compute_ns, "ns", "on the path, computing up to its calls"),
    MT_COLUMN(mt_path_site_row, mpi_ns, "ns", "on the path, inside its calls"),
};
const mt_schema mt_path_site_schema = MT_SCHEMA("timeline/path_sites", mt_path_site_row,
                                                path_site_columns, "Shares of the critical path");

static const mt_column bin_columns[] = {
    MT_COLUMN(mt_bin_row, compute_ns, "ns", "outside MPI"),
    MT_COLUMN(mt_bin_row, mpi_ns, "ns", "inside MPI, not waiting"),
    MT_COLUMN(mt_bin_row, wait_ns, "ns", "waiting for another rank"),
};
static const mt_schema bin_schema =
    MT_SCHEMA("timeline/bins", mt_bin_row, bin_columns, "Row lane * bins + bin");

#define STATE(row) MT_COLUMN(row, state, "", "what the thread did", .names = mt_doing_names)
#define AMOUNT(row, field, unit, text) MT_COLUMN(row, field, unit, text, .max = INT64_MAX)

static const mt_column culprit_columns[] = {
    JOB_ROW(mt_culprit_row, cause_rank, "where the chain of waits began, or -1"),
    JOB_ROW(mt_culprit_row, frame, "what it ran and the waiting rank did not, or -1"),
    STATE(mt_culprit_row),
    MT_COLUMN(mt_culprit_row, phase, "", "when", .names = mt_phase_names),
    MT_COLUMN(mt_culprit_row, kind, "", "of the waits", .names = mt_wait_kind_names),
    MT_COLUMN(mt_culprit_row, across_groups, "", "1 if those that waited are of another group"),
    MT_COLUMN(mt_culprit_row, is_alone, "", "1 if they hardly ever run that routine"),
    AMOUNT(mt_culprit_row, wait_ns, "ns", "how long they waited"),
};
static const mt_schema culprit_schema =
    MT_SCHEMA("timeline/culprits", mt_culprit_row, culprit_columns,
              "Waits by the code at their origin", .optional = true);

static const mt_column path_wait_columns[] = {
    JOB_ROW(mt_path_wait_row, site, "where ranks waited"),
    JOB_ROW(mt_path_wait_row, frame, "the path of those calls, or -1"),
    AMOUNT(mt_path_wait_row, wait_ns, "ns", "how long"),
};
static const mt_schema path_wait_schema =
    MT_SCHEMA("timeline/path_waits", mt_path_wait_row, path_wait_columns,
              "Waits by the path of the waiting call", .optional = true);

static const mt_column transfer_columns[] = {
    JOB_ROW(mt_transfer_row, site, "a call site"),
    AMOUNT(mt_transfer_row, wait_ns, "ns", "waiting in its calls"),
    AMOUNT(mt_transfer_row, latency_ns, "ns", "transfer that goes with the number of messages"),
    AMOUNT(mt_transfer_row, bandwidth_ns, "ns", "transfer that goes with their size"),
    AMOUNT(mt_transfer_row, messages, "", "sends, receives and collectives that they completed"),
    AMOUNT(mt_transfer_row, bytes, "B", "sent and received by those"),
};
static const mt_schema transfer_schema =
    MT_SCHEMA("timeline/transfers", mt_transfer_row, transfer_columns,
              "The time in each site's calls", .optional = true);

static const mt_column loop_columns[] = {
    JOB_ROW(mt_loop, site, "the call that marks each step"),
    JOB_ROW(mt_loop, frame, "the innermost that all of a step lies in, or -1"),
    AMOUNT(mt_loop, steps, "", "how many"),
    MT_COLUMN(mt_loop, start_ns, "ns", "of the first"),
    MT_COLUMN(mt_loop, end_ns, "ns", "of the last"),
    AMOUNT(mt_loop, median_ns, "ns", "of a step"),
    AMOUNT(mt_loop, early_ns, "ns", "an ordinary step near the start"),
    AMOUNT(mt_loop, late_ns, "ns", "an ordinary step near the end"),
    AMOUNT(mt_loop, slowdown_ns, "ns", "what that trend cost; 0 if there is no clear one"),
    AMOUNT(mt_loop, outliers, "", "steps that took far longer than those around them"),
    AMOUNT(mt_loop, outlier_excess_ns, "ns", "by how much in all"),
    AMOUNT(mt_loop, outlier_period, "", "in steps; 0 if they are irregular"),
};
static const mt_schema loop_schema = MT_SCHEMA("timeline/loop", mt_loop, loop_columns,
                                               "The main loop, if there is one", .optional = true);

static const mt_column iteration_columns[] = {
    AMOUNT(mt_iteration_row, iteration, "", "the number of its first step, from 0"),
    AMOUNT(mt_iteration_row, steps, "", "how many it holds"),
    MT_COLUMN(mt_iteration_row, start_ns, "ns", "from when"),
    AMOUNT(mt_iteration_row, duration_ns, "ns", "for how long"),
    JOB_ROW(mt_iteration_row, slowest_rank, "the one with most time outside MPI"),
    MT_COLUMN(mt_iteration_row, is_outlier, "", "1 if it took far longer than those around it"),
    MT_COLUMN(mt_iteration_row, load_balance, "", "the mean time outside MPI over the longest"),
};
static const mt_schema iteration_schema =
    MT_SCHEMA("timeline/iterations", mt_iteration_row, iteration_columns,
              "A row per step of the main loop, or several", .optional = true);

static const mt_column excess_columns[] = {
    MT_COLUMN(mt_excess_row, kind, "", "where it lies", .names = excess_names),
    JOB_ROW(mt_excess_row, frame, "what ran, or -1"),
    STATE(mt_excess_row),
    RANK(mt_excess_row, ranks, "how many had a share of it"),
    JOB_ROW(mt_excess_row, max_rank, "which had the largest"),
    AMOUNT(mt_excess_row, duration_ns, "ns", "summed over them"),
};
static const mt_schema excess_schema =
    MT_SCHEMA("timeline/excess", mt_excess_row, excess_columns,
              "What ran in the set-up, or beyond ordinary steps", .optional = true);

static const mt_column gain_columns[] = {
    MT_COLUMN(mt_gain_row, remedy, "", "what is mended", .names = remedy_names),
    AMOUNT(mt_gain_row, gain_ns, "ns", "how much shorter the replay is"),
};
static const mt_schema gain_schema = MT_SCHEMA("timeline/gains", mt_gain_row, gain_columns,
                                               "What removing a cause gains", .optional = true);

static const mt_column note_columns[] = {MT_COLUMN(mt_note_row, text, "", "a sentence")};
static const mt_schema note_schema =
    MT_SCHEMA("timeline/notes", mt_note_row, note_columns, "What makes the timeline partial");

static const mt_column message_columns[] = {
    RANK(mt_message_row, sender, "a world rank"),
    RANK(mt_message_row, receiver, "a world rank"),
    MT_COLUMN(mt_message_row, tag, "", "its tag"),
    MT_COLUMN(mt_message_row, send_thread, "", "the thread that posted the send"),
    MT_COLUMN(mt_message_row, receive_thread, "", "the thread that completed the receive"),
    MT_COLUMN(mt_message_row, ambiguous, "", "1 if the two ends may belong to different messages"),
    MT_COLUMN(mt_message_row, comm, "", "the communicator's key"),
    MT_COLUMN(mt_message_row, bytes, "B", "as received; as sent if the receive was freed"),
    MT_COLUMN(mt_message_row, send_ns, "ns", "the start of the call that posted the send"),
    MT_COLUMN(mt_message_row, receive_ns, "ns", "the end of the call that completed the receive"),
};
const mt_schema mt_message_schema = MT_SCHEMA("messages", mt_message_row, message_columns,
                                              "A row per point-to-point message, in job time");

#define EACH_TABLE(DO)                                                                             \
    DO(mt_node_clock_schema, clocks)                                                               \
    DO(mt_wait_schema, waits)                                                                      \
    DO(mt_origin_schema, origins)                                                                  \
    DO(mt_path_schema, path)                                                                       \
    DO(mt_path_rank_schema, path_ranks)                                                            \
    DO(mt_path_site_schema, path_sites)                                                            \
    DO(bin_schema, bins)                                                                           \
    DO(culprit_schema, culprits)                                                                   \
    DO(path_wait_schema, path_waits)                                                               \
    DO(transfer_schema, transfers)                                                                 \
    DO(iteration_schema, iterations)                                                               \
    DO(excess_schema, excess)                                                                      \
    DO(gain_schema, gains)                                                                         \
    DO(note_schema, notes)

mt_status mt_timeline_save(mt_file *file, const mt_timeline *timeline)
{
    MT_TRY(mt_record_write(file, &totals_schema, &timeline->totals));
#define SAVE(schema, table) MT_TRY(mt_table_save(file, &(schema), &timeline->table));
    EACH_TABLE(SAVE)
    return timeline->loop.steps ? mt_table_write(file, &loop_schema, &timeline->loop, 1) : MT_OK;
}

static mt_status load_loop(mt_file *file, mt_timeline *timeline)
{
    MT_ARRAY(mt_loop) loops = {0};
    mt_status status = mt_table_load(file, &loop_schema, &timeline->texts, &loops);
    timeline->loop = status == MT_OK && loops.count ? loops.rows[0] : MT_NO_LOOP;
    free(loops.rows);
    return status;
}

mt_status mt_timeline_load(mt_file *file, mt_timeline *timeline)
{
    MT_TRY(mt_record_read(file, &totals_schema, &timeline->texts, &timeline->totals));
#define LOAD(schema, table)                                                                        \
    MT_TRY(mt_table_load(file, &(schema), &timeline->texts, &timeline->table));
    EACH_TABLE(LOAD)
    if (timeline->bins.count != (size_t)timeline->totals.lanes * (size_t)timeline->totals.bins)
        return mt_fail(MT_ERR_CORRUPT, "%s is damaged: timeline/bins has the wrong length",
                       mt_file_path(file));
    timeline->totals.predicted_ns = -1;
    return load_loop(file, timeline);
}

void mt_timeline_free(mt_timeline *timeline)
{
#define FREE(schema, table) free(timeline->table.rows);
    EACH_TABLE(FREE)
    mt_pool_free(&timeline->texts);
    *timeline = (mt_timeline){0};
}
