/* The run's core time, as what was useful and as parts that were lost to one cause each. */
#ifndef MT_FINDINGS_LOSSES_LEDGER_H
#define MT_FINDINGS_LOSSES_LEDGER_H

#include "base/rows.h"
#include "model/rank_metrics.h"

typedef enum {
    MT_CAUSE_IMBALANCE,
    MT_CAUSE_MOVING_IMBALANCE,
    MT_CAUSE_GROUP_BALANCE,
    MT_CAUSE_SERIAL_CHAIN,
    MT_CAUSE_SLOW_NODE,
    MT_CAUSE_THREAD_IMBALANCE,
    MT_CAUSE_SERIAL_SECTION,
    MT_CAUSE_LOCK_CONTENTION,
    MT_CAUSE_LATE_TARGET,
    MT_CAUSE_IO,
    MT_CAUSE_SLEEP,
    MT_CAUSE_STARTUP,
    MT_CAUSE_SLOWDOWN,
    MT_CAUSE_OUTLIER_STEPS,
    MT_CAUSE_BANDWIDTH,
    MT_CAUSE_LATENCY,
    MT_CAUSE_TINY_MESSAGES,
    MT_CAUSE_BUSY_POLLING,
    MT_CAUSE_UNUSED_CORES,
    MT_CAUSE_SHARED_CORE,
    MT_CAUSE_PREEMPTION,
    MT_CAUSE_NOISE,
    MT_CAUSE_OVERHEAD,
    MT_CAUSE_CRASH,
    MT_CAUSE_HANG,
    MT_CAUSE_UNEXPLAINED,
    MT_CAUSE_COUNT,
} mt_cause;

typedef enum {
    MT_LOSS_OWN,  /* the rank spent it so */
    MT_LOSS_WAIT, /* other ranks waited for that */
    MT_LOSS_IDLE, /* threads had no work meanwhile */
    MT_LOSS_FORM_COUNT,
} mt_loss_form;

typedef struct {
    double ns;
    int32_t rank, frame, site; /* of the cause; each may be MT_ABSENT */
    uint8_t cause, form;
    uint8_t state;                /* mt_doing, of the cause */
    uint8_t phase, wait_kind;     /* of a wait */
    bool across_groups, is_alone; /* likewise; see mt_culprit_row */
} mt_loss;

/* Threads that hardly ever work, such as MPI's own, hold no core and are in none of these. */
typedef struct {
    const mt_rank_metrics *metrics;
    const mt_job_rank *rank;
    const mt_job_time *times; /* of all its threads; none if states were not measured */
    size_t time_count;
    int32_t threads;
    double compute_ns;       /* of thread 0: outside MPI, without the gaps of a spinning wait */
    double work_ns;          /* the part of that which was no I/O, sleep or preemption */
    double preempted_ns;     /* outside MPI */
    double mpi_preempted_ns; /* inside */
    double awaited_ns;       /* that others waited for its work */
    double unfinished_ns;    /* in a call that never returned */
    double crowded_share;    /* of its preemption, that the job's own threads caused */
    const char *crowded_cpus;
    int32_t crowd_threads;
} mt_rank_account;

typedef struct {
    const mt_job *job;
    MT_ARRAY(mt_rank_account) ranks; /* those that can be compared, in order */
    MT_ARRAY(mt_loss) losses;
    double useful_ns;
    double run_ns;
    double threads;        /* that work, on average over the run */
    double timeline_scale; /* the run, over the part of it that the timeline has */
    bool has_waits;        /* they are from the timeline, not from totals */
    bool is_preempted_in_mpi;
    bool short_of_memory;
} mt_ledger;

/* Its kind of finding, and its name in a sentence. */
const char *mt_cause_kind(mt_cause cause);
const char *mt_cause_words(mt_cause cause);

/* Whether it is the machine's doing, and not the program's. */
static inline bool mt_cause_is_machine(mt_cause cause)
{
    return cause >= MT_CAUSE_SHARED_CORE && cause <= MT_CAUSE_NOISE;
}

static inline bool mt_doing_is_work(int32_t state)
{
    return state == MT_DOING_USER || state == MT_DOING_KERNEL || state == MT_DOING_GPU_WAIT;
}

/* What time in that state is lost to; `for_work` if it is work. */
mt_cause mt_cause_of_state(int32_t state, mt_cause for_work);

/* A loss with neither frame nor site. */
mt_loss mt_loss_of(mt_cause cause, mt_loss_form form, int32_t rank, double ns);

/* Passes over one without time. It moves the rows. */
void mt_ledger_add(mt_ledger *ledger, mt_loss loss);

/* Gives a share of one row to another cause. It moves the rows. */
void mt_ledger_move(mt_ledger *ledger, size_t row, double share, mt_cause cause);

/* Adds `ns` in that form to the rows from `first` to `end`, in their proportions. False if they
 * have no time. */
bool mt_ledger_spread(mt_ledger *ledger, size_t first, size_t end, mt_loss_form form, double ns);

double mt_ledger_sum(const mt_ledger *ledger, mt_cause cause);

/* All the core time, and the same without what the machine took. */
double mt_ledger_core_ns(const mt_ledger *ledger);
double mt_ledger_net_ns(const mt_ledger *ledger);

/* NULL if that rank is not among them. */
mt_rank_account *mt_ledger_rank(const mt_ledger *ledger, int32_t rank);

/* The replay's gain, or NAN. */
double mt_ledger_gain_ns(const mt_ledger *ledger, mt_remedy remedy);

void mt_ledger_free(mt_ledger *ledger);

#endif
