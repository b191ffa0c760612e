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
