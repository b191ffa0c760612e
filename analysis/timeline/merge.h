/* What the steps of the timeline's merge share. They run in this order:
 *
 *   scan      each rank's file is read once, into rows of mail               by rank
 *   match     sends meet their receives, and bound the clocks                by receiver
 *   clocks    offset and drift are fitted to those bounds                    on the root
 *   messages  the table of messages is compressed                            by receiver
 *   waits     in time order: waits and the replay,                           on the second process
 *             and meanwhile their origins and the critical path              on the root
 *   shares    calls are summed into bins and the critical path's shares      by rank
 */
#ifndef MT_TIMELINE_MERGE_H
#define MT_TIMELINE_MERGE_H

#include "model/rows.h"
#include "timeline/bounds.h"
#include "timeline/ledger.h"
#include "timeline/mail.h"
#include "timeline/timeline.h"

enum { MT_NOTE_SIZE = 1024, MT_MESSAGE_TASKS_PER_THREAD = 2, MT_TICK_ROWS = 1 << 18 };

/* A moment is a rank's nanosecond on its node's clock, with low bits that keep the starts and ends
 * of one nanosecond in order. */
enum { MT_MOMENT_BITS = 4 };
#define MT_NO_MOMENT INT64_MIN
#define MT_MAX_NODE_NS (INT64_C(1) << 57) /* four and a half years since the node started */

static inline bool mt_is_node_time(int64_t ns)
{
    return ns >= 0 && ns < MT_MAX_NODE_NS;
}

static inline int64_t mt_moment_ns(int64_t moment)
{
    return moment >> MT_MOMENT_BITS;
}

/* The rows of the mail follow. They pack best if of two fields in a word only the first varies. */

/* A call, by its end. After each rank's last comes one that closes its timeline. */
typedef struct {
    int64_t end;
    int64_t span_ns;
    int64_t compute_ns; /* the rank's time with no thread in MPI, up to the call's start */
    int64_t gap_ns;     /* compute inside it, between polls */
    int32_t site;
    int32_t region; /* of the compute stretch before it, or the one inside it if that is longer */
} mt_span;

enum { MT_END_PROBE = 1 << 15 }; /* beside the MT_OP_ flags */

/* One end of a message, in posting order, addressed to the receiver. */
typedef struct {
    int64_t order;
    int64_t comm;
    int32_t peer, flags;
    int32_t tag, thread;
    int64_t posted, compute_ns; /* the start of the posting call, or MT_NO_MOMENT */
    int64_t completed;          /* the end of the completing call, or MT_NO_MOMENT */
    int64_t blocked_ns;         /* the length of that call, and of the polls before it */
    int64_t overlap_ns;         /* compute between the two calls' starts */
    int64_t bytes;              /* if paused: how many places it holds */
} mt_message_end;

typedef enum {
    MT_LINK_SENDER,   /* the call completes a receive */
    MT_LINK_RECEIVER, /* it completes a send, which may have needed the receiver */
    MT_LINK_SYNCHRONOUS_RECEIVER,
    MT_LINK_POLLS, /* fruitless polls came before it; this is then its first link */
    MT_LINK_ENTER, /* it posts a collective: only this one is at the call's start */
    MT_LINK_LEAVE,
} mt_link_type;

/* What a call's end depends on, addressed to its rank. */
typedef struct {
    int64_t moment;
    int32_t peer; /* or root */
    uint8_t type, op_kind;
    uint8_t side, is_inter; /* the two groups of an intercommunicator are sides 0 and 1 */
    int64_t compute_ns;     /* at the call's start; -1 if it has no span */
    int64_t length_ns;      /* of the call; if polls came before it, only their link has it right */
    union {
        struct {
            int64_t posted, compute_ns; /* the peer's */
        } message;
        struct {
            int64_t start_ns, end_ns, busy_ns;
        } polls;
        struct {
            int64_t comm, sequence;
            int32_t members, own_rank;
        } collective;
    };
} mt_link;

/* A member's stay in a collective that was sampled for the clocks, addressed to a bucket. */
enum { MT_STAY_BUCKETS = 64 };
typedef struct {
    int64_t instance;
    int64_t enter_ns, leave_ns;
    int32_t node;
    uint16_t gives, takes; /* others need its data; it needs theirs */
} mt_stay;

/* A paired message, in the order of its receive, addressed to the receiver. */
typedef struct {
    int64_t order;
    int64_t comm;
    int32_t sender;
    uint32_t send_thread; /* with MT_PAIR_AMBIGUOUS added if it is */
    int32_t tag;
    uint32_t receive_thread;
    int64_t bytes;
    int64_t send_ns, receive_ns;
} mt_message_pair;
#define MT_PAIR_AMBIGUOUS (UINT32_C(1) << 31)

/* A segment of the critical path in job time, addressed to its rank. */
typedef struct {
    int64_t start_ns, end_ns;
} mt_segment;

typedef struct {
    int32_t rank, site; /* the rank's own */
    int64_t compute_ns, mpi_ns;
} mt_path_share;

typedef struct {
    int64_t matched, ambiguous;
    int64_t unmatched_sends, unmatched_receives, unseen_sends, unseen_receives;
    int64_t pairs; /* rows of the table of messages */
} mt_message_counts;

/* Filled in by the rank's owner, and shared after each step. */
typedef struct {
    int32_t node;
    bool has_clock, has_timeline;
    bool is_cut;   /* operations may be missing from the end of its timeline */
    bool has_gaps; /* it is cut, paused or damaged */
    bool finalized, has_neighbor_collectives;
    int64_t epoch_offset_ns, start_ns, end_ns, compute_ns;
    int32_t last_site;
    mt_message_counts counts;
} mt_rank_facts;

typedef enum {
    MT_MAIL_SPANS,
    MT_MAIL_SENDS,
    MT_MAIL_RECEIVES,
    MT_MAIL_LINKS,
    MT_MAIL_STAYS,
    MT_MAIL_PAIRS,
    MT_MAIL_SEGMENTS,
    MT_MAIL_CHUNKS, /* pieces of the table of messages, as plain bytes */
    MT_MAIL_NOTES,  /* texts, as plain bytes */
    MT_MAIL_COUNT,
} mt_mail_kind;

/* What a thread keeps from task to task. */
typedef struct {
    mt_outbox out[MT_MAIL_SEGMENTS];
    mt_bounds bounds;
    int64_t *mpi_bins_ns;
    MT_ARRAY(mt_path_share) path_shares;
} mt_desk;

typedef struct {
    const mt_team *team;
    const mt_timeline_input *input; /* NULL but on the root */
    mt_timeline *result;            /* elsewhere, only totals and clocks are filled in */
    int32_t rank_count, node_count;
    mt_rank_facts *ranks;
    const char **paths;
    mt_bytes plan; /* holds the texts */
    bool wants_messages;
    int32_t *first_ranks; /* of each process, and then the end */
    int32_t first_packed[MT_MESSAGE_TASKS_PER_THREAD * MT_MAX_THREADS + 1];
    int64_t *weights; /* room for dividing ranks */
    int32_t *owners;  /* room for a delivery */
    mt_scratch scratch;
    mt_mail mail[MT_MAIL_COUNT];
    int64_t *wait_bins_ns, *idle_bins_ns; /* all waiting, and that at MPI_Finalize */
    mt_desk desks[MT_MAX_THREADS];
} mt_merge;

static inline const mt_node_clock *mt_merge_clock(const mt_merge *merge, int32_t rank)
{
    return &merge->result->clocks.rows[merge->ranks[rank].node];
}

/* The job's row for a row of a rank's table, or -1. On the root only. */
static inline int32_t mt_merge_site(const mt_merge *merge, int32_t rank, int32_t site)
{
    const mt_timeline_rank *given = &merge->input->ranks[rank];
    return (size_t)site < given->site_count ? given->sites[site] : -1;
}

static inline int64_t mt_merge_end_ns(const mt_merge *merge, int32_t rank)
{
    return mt_job_time_ns(mt_merge_clock(merge, rank), merge->ranks[rank].end_ns);
}

static inline int64_t mt_merge_start_ns(const mt_merge *merge, int32_t rank)
{
    return mt_job_time_ns(mt_merge_clock(merge, rank), merge->ranks[rank].start_ns);
}

static inline int64_t *mt_bins_lane(const mt_timeline_totals *shape, int64_t *bins_ns, int32_t rank)
{
    return bins_ns + (size_t)(rank / shape->ranks_per_lane) * (size_t)shape->bins;
}

/* Spreads `amount_ns` evenly from start_ns to end_ns over the bins of the rank's lane. */
void mt_bins_add(const mt_timeline_totals *shape, int64_t *bins_ns, int32_t rank, int64_t start_ns,
                 int64_t end_ns, int64_t amount_ns);

/* Shares the root's input, and deals out the ranks. The whole team calls this and the next four. */
mt_status mt_merge_plan(mt_merge *merge);

/* Process p gets the addresses from first_addresses[p] up to first_addresses[p + 1]. */
mt_status mt_merge_deliver(mt_merge *merge, mt_mail_kind kind, const int32_t *first_addresses);
mt_status mt_merge_deliver_to(mt_merge *merge, mt_mail_kind kind, int32_t process);
mt_status mt_merge_copy_from_root(const mt_merge *merge, void *data, size_t size);
mt_status mt_merge_share_facts(mt_merge *merge);

/* Cuts consecutive ranks into parts of about equal weight: first_ranks[0] to first_ranks[parts]. */
void mt_merge_divide(int32_t first_rank, int32_t end_rank, const int64_t *weights, int32_t parts,
                     int32_t *first_ranks);

/* The steps. Those that take a desk are one task each. */
mt_status mt_merge_scan(mt_merge *merge, mt_desk *desk, int32_t rank);
mt_status mt_merge_match(mt_merge *merge, mt_desk *desk, int32_t receiver);
mt_status mt_merge_bound_by_stays(mt_merge *merge, mt_desk *desk, int32_t bucket);
mt_status mt_merge_fit_clocks(mt_merge *merge, mt_bounds *bounds);
mt_status mt_merge_pack_messages(mt_merge *merge, int32_t first_receiver, int32_t end_receiver);
mt_status mt_merge_follow_waits(mt_merge *merge);
mt_status mt_merge_write_messages(mt_merge *merge);
mt_status mt_merge_share(mt_merge *merge, mt_desk *desk, int32_t rank);
mt_status mt_merge_finish_shares(mt_merge *merge);

#endif
