/* The timeline's results, as rows and in job.h5. docs/waits.md defines each.
 *
 * Times are job time: nanoseconds on the corrected clock since the first return of MPI_Init. Sites
 * and regions are the job's rows. -1 is a site, region or figure that is not known. */
#ifndef MT_TIMELINE_TABLES_TABLES_H
#define MT_TIMELINE_TABLES_TABLES_H

#include "trace/file.h"
#include "trace/rank.h"

typedef struct {
    int32_t traced_ranks; /* those with a timeline; if 0, only `clocks` and `notes` have rows */
    int32_t whole;        /* every rank has a timeline with no pause, stop or damage */
    int64_t run_ns;       /* until the last rank's end */
    int64_t matched;
    int64_t ambiguous; /* paired, but perhaps with another message of the channel */
    int64_t unmatched_sends, unmatched_receives;
    /* The other end was paused, unfinished, past its timeline, missing or outside the world. */
    int64_t unseen_sends, unseen_receives;
    int64_t wait_ns;         /* of all ranks and kinds */
    int64_t ideal_ns;        /* run_ns on an ideal network; -1 unless whole */
    int32_t ideal_estimated; /* part of it had to be guessed */
    int64_t stalled_ns; /* the end of both, with every living rank in a call that never returned */
    int64_t clock_uncertainty_ns; /* the largest of the nodes'; -1 if one is not known */
    int64_t clock_violation_ns;   /* the most by which the fit leaves an effect before its cause */
    int32_t path_sampled;         /* `path` is coarser than the real one; the shares are exact */
    int32_t lanes, ranks_per_lane, bins; /* lane = rank / ranks_per_lane */
    int64_t bin_ns;
    int64_t left_out_ns; /* of run_ns, thinned out on some rank; then: */
    int64_t covered_ns;  /* what the waits and gains stand for, mostly as estimates for all of it */
    int64_t predicted_ns; /* run_ns in the input's scenario; -1 if it cannot be told. Not stored */
} mt_timeline_totals;

/* A row per node, in the caller's numbering. */
typedef struct {
    int64_t anchor_ns;      /* a moment on the node's clock */
    int64_t anchor_job_ns;  /* the same moment in job time */
    double drift;           /* job seconds per node second, minus 1 */
    int64_t offset_ns;      /* what the fit added to the node's real-time clock, at the anchor */
    int64_t uncertainty_ns; /* against the first node; -1 if messages do not bound it both ways */
} mt_node_clock;

static inline int64_t mt_job_time_ns(const mt_node_clock *clock, int64_t node_ns)
{
    int64_t since_ns = node_ns - clock->anchor_ns;
    int64_t drifted_ns = clock->drift == 0 ? 0 : (int64_t)((double)since_ns * clock->drift);
    return clock->anchor_job_ns + since_ns + drifted_ns;
}

typedef enum {
    MT_WAIT_LATE_SENDER,
    MT_WAIT_LATE_RECEIVER,
    MT_WAIT_COLLECTIVE,
    MT_WAIT_FINALIZE, /* lies after the rank's wall time, so it is no part of its MPI time */
    MT_WAIT_LOCK,
    MT_WAIT_LATE_TARGET,
    MT_WAIT_UNFINISHED, /* in a call that never returned */
    MT_WAIT_KIND_COUNT,
} mt_wait_kind;

extern const char *const mt_wait_kind_names[]; /* "late_sender" and so on, then NULL */

/* By rank, kind and cause. The cause is where the chain of waits began. It is -1 if that is not
 * known, and for the sum of many small ones, when this table or the next would pass half a million
 * rows. */
typedef struct {
    int32_t rank, kind, cause_rank;
    int64_t wait_ns;
} mt_wait_row;

/* The same waits by the compute stretch at their origin, summed over waiting ranks; largest first.
 */
typedef struct {
    int32_t cause_rank;
    int32_t site_before, site_after,
        region; /* the calls around the stretch; its innermost region */
    int32_t waiting_site, kind;
    int64_t direct_ns;  /* waited for the cause itself */
    int64_t chained_ns; /* waited for a rank that the cause had held up */
} mt_origin_row;

/* The critical path, for drawing: in time order, without gaps. */
enum { MT_MAX_PATH_SEGMENTS = 8192 };
typedef struct {
    int32_t rank;
    int64_t start_ns, end_ns;
} mt_path_row;

/* The ranks that are on the critical path, in order. The rows add up to its length. */
typedef struct {
    int32_t rank;
    int64_t compute_ns, mpi_ns;
} mt_path_rank_row;

/* The same by site: in its calls, and in the compute stretches that end at them. Largest first. */
typedef struct {
    int32_t site;
    int64_t compute_ns, mpi_ns;
} mt_path_site_row;

/* Row lane * bins + bin, summed over the lane's ranks. The three do not overlap: mpi_ns is without
 * waiting. What they leave of ranks * bin_ns has no timeline. */
enum { MT_MAX_LANES = 128, MT_MAX_BINS = 1024 };
typedef struct {
    int64_t compute_ns, mpi_ns, wait_ns;
} mt_bin_row;

/* The long table "messages" of job.h5, by receiver and then in the order of posting. It has the
 * matched and the ambiguous ones. Read it with mt_reader_open(file, &mt_message_schema, ...). */
typedef struct {
    int32_t sender, receiver, tag;
    int32_t send_thread, receive_thread;
    uint8_t ambiguous;
    uint64_t comm;      /* the communicator's key */
    int64_t bytes;      /* as received; as sent if the receive was freed */
    int64_t send_ns;    /* the start of the call that posted the send */
    int64_t receive_ns; /* the end of the call that completed the receive; never before send_ns */
} mt_message_row;

extern const mt_schema mt_message_schema;

typedef enum {
    MT_PHASE_STEADY, /* the ordinary steps of the main loop; the whole run if it has none */
    MT_PHASE_SETUP,
    MT_PHASE_OUTLIER,
    MT_PHASE_END, /* after the loop */
} mt_phase;

extern const char *const mt_phase_names[]; /* "steady" and so on, then NULL */

/* The waits, those at MPI_Finalize too, by what their origin did and the waiting rank did not since
 * the two last met. The rows add up to totals.wait_ns; largest first. */
typedef struct {
    int32_t cause_rank; /* -1 if not known */
    int32_t frame;      /* -1 if no sample tells */
    int32_t state;      /* mt_doing */
    int32_t phase;
    int32_t kind;          /* mt_wait_kind; a lock or late target also further down its chain */
    int32_t across_groups; /* those that waited are of another group */
    int32_t is_alone;      /* they hardly ever run that routine */
    int64_t wait_ns;
} mt_culprit_row;

/* The waits by the path of the waiting call, without those at MPI_Finalize. By site and frame. */
typedef struct {
    int32_t site;
    int32_t frame; /* of the site; -1 for calls whose path was not recorded */
    int64_t wait_ns;
} mt_path_wait_row;

/* The time in a site's calls, summed over ranks. Any rest is neither waiting nor transfer. */
typedef struct {
    int32_t site;
    int64_t wait_ns;
    int64_t latency_ns, bandwidth_ns; /* what goes with the number of messages, and with size */
    int64_t messages, bytes;          /* that its calls completed */
} mt_transfer_row;

/* A step of the main loop; of very many, several in a row. */
typedef struct {
    int64_t iteration, steps;
    int64_t start_ns, duration_ns;
    int32_t slowest_rank;
    int32_t is_outlier;
    double load_balance;
} mt_iteration_row;

typedef struct {
    int32_t site;  /* of the call that marks each step */
    int32_t frame; /* the innermost that all of a step lies in; -1 if not known */
    int64_t steps; /* 0 if no loop was found */
    int64_t start_ns, end_ns;
    int64_t median_ns;
    int64_t early_ns, late_ns;           /* an ordinary step, near the start and near the end */
    int64_t slowdown_ns;                 /* what that trend cost; 0 if there is no clear one */
    int64_t outliers, outlier_excess_ns; /* how many, and what they took beyond ordinary steps */
    int64_t outlier_period;              /* in steps; 0 if they are irregular */
} mt_loop;
#define MT_NO_LOOP ((mt_loop){.site = -1, .frame = MT_NO_FRAME})

typedef enum { MT_EXCESS_SETUP, MT_EXCESS_OUTLIERS, MT_EXCESS_SLOWDOWN } mt_excess_kind;

/* What ran in the set-up, in outliers beyond ordinary steps, or in late steps beyond early ones,
 * without waits. Summed over ranks; largest first. */
typedef struct {
    int32_t kind;
    int32_t frame, state;
    int32_t ranks, max_rank; /* how many had a share of it, and which the largest */
    int64_t duration_ns;
} mt_excess_row;

typedef enum {
    MT_WITH_BALANCE,       /* each group's work spread evenly between synchronisations */
    MT_WITH_GROUP_BALANCE, /* the same over all ranks */
    MT_WITHOUT_IO,         /* MPI-IO too */
    MT_WITHOUT_SLEEP,
    MT_WITHOUT_PREEMPTION,
    MT_WITHOUT_LATENCY,
    MT_WITHOUT_BANDWIDTH_LIMIT,
    MT_REMEDY_COUNT,
} mt_remedy;

/* How much shorter the replay is with one cause removed. No row if it cannot be told. */
typedef struct {
    int32_t remedy;
    int64_t gain_ns;
} mt_gain_row;

/* Owns its arrays and texts. Zero is the empty one. */
typedef struct {
    mt_timeline_totals totals;
    MT_ARRAY(mt_node_clock) clocks;
    MT_ARRAY(mt_wait_row) waits;
    MT_ARRAY(mt_origin_row) origins;
    MT_ARRAY(mt_path_row) path; /* this and the shares are empty unless totals.whole */
    MT_ARRAY(mt_path_rank_row) path_ranks;
    MT_ARRAY(mt_path_site_row) path_sites;
    MT_ARRAY(mt_bin_row) bins;
    MT_ARRAY(mt_culprit_row) culprits;
    MT_ARRAY(mt_path_wait_row) path_waits;
    MT_ARRAY(mt_transfer_row) transfers;
    mt_loop loop;
    MT_ARRAY(mt_iteration_row) iterations;
    MT_ARRAY(mt_excess_row) excess;
    MT_ARRAY(mt_gain_row) gains;
    MT_ARRAY(mt_note_row) notes; /* gaps that only the long tables show */
    struct mt_text_pool *texts;
} mt_timeline;

/* The short tables, as "timeline/..." of job.h5. */
mt_status mt_timeline_save(mt_file *file, const mt_timeline *timeline);
mt_status mt_timeline_load(mt_file *file, mt_timeline *timeline);
void mt_timeline_free(mt_timeline *timeline);

/* For printing the rows. */
extern const mt_schema mt_node_clock_schema, mt_wait_schema, mt_origin_schema, mt_path_schema,
    mt_path_rank_schema, mt_path_site_schema;

#endif
