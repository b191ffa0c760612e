#include "findings/losses/ledger.h"

#include <math.h>

static const struct {
    const char *kind, *words;
} causes[MT_CAUSE_COUNT] = {
    [MT_CAUSE_IMBALANCE] = {"imbalance", "imbalance"},
    [MT_CAUSE_MOVING_IMBALANCE] = {"moving_imbalance", "moving imbalance"},
    [MT_CAUSE_GROUP_BALANCE] = {"group_balance", "waits between groups"},
    [MT_CAUSE_SERIAL_CHAIN] = {"serial_chain", "ranks taking turns"},
    [MT_CAUSE_SLOW_NODE] = {"slow_node", "slow ranks"},
    [MT_CAUSE_THREAD_IMBALANCE] = {"thread_imbalance", "imbalance of threads"},
    [MT_CAUSE_SERIAL_SECTION] = {"serial_section", "serial sections"},
    [MT_CAUSE_LOCK_CONTENTION] = {"lock_contention", "locks"},
    [MT_CAUSE_LATE_TARGET] = {"late_target", "late targets"},
    [MT_CAUSE_IO] = {"io", "file I/O"},
    [MT_CAUSE_SLEEP] = {"sleep", "sleep"},
    [MT_CAUSE_STARTUP] = {"startup", "start-up"},
    [MT_CAUSE_SLOWDOWN] = {"slowdown", "steps getting slower"},
    [MT_CAUSE_OUTLIER_STEPS] = {"outlier_steps", "slow steps"},
    [MT_CAUSE_BANDWIDTH] = {"bandwidth", "moving data"},
    [MT_CAUSE_LATENCY] = {"latency", "latency"},
    [MT_CAUSE_TINY_MESSAGES] = {"tiny_messages", "tiny messages"},
    [MT_CAUSE_BUSY_POLLING] = {"busy_polling", "polling"},
    [MT_CAUSE_UNUSED_CORES] = {"unused_cores", "unused cores"},
    [MT_CAUSE_SHARED_CORE] = {"shared_core", "shared cores"},
    [MT_CAUSE_PREEMPTION] = {"preemption", "other processes"},
    [MT_CAUSE_NOISE] = {"noise", "system noise"},
    [MT_CAUSE_OVERHEAD] = {"overhead", "mpitally"},
    [MT_CAUSE_CRASH] = {"crash", "the crash"},
    [MT_CAUSE_HANG] = {"hang", "calls that never returned"},
    [MT_CAUSE_UNEXPLAINED] = {"unexplained", "unexplained"},
};

const char *mt_cause_kind(mt_cause cause)
{
    return causes[cause].kind;
}

const char *mt_cause_words(mt_cause cause)
{
    return causes[cause].words;
}

mt_cause mt_cause_of_state(int32_t state, mt_cause for_work)
{
    switch (state) {
    case MT_DOING_IO:
        return MT_CAUSE_IO;
    case MT_DOING_SLEEP:
        return MT_CAUSE_SLEEP;
    case MT_DOING_LOCK:
        return MT_CAUSE_LOCK_CONTENTION;
    case MT_DOING_PREEMPTED:
        return MT_CAUSE_PREEMPTION;
    case MT_DOING_TOOL:
        return MT_CAUSE_OVERHEAD;
    case MT_DOING_PAUSED:
        return MT_CAUSE_UNEXPLAINED;
    default:
        return for_work;
    }
}

mt_loss mt_loss_of(mt_cause cause, mt_loss_form form, int32_t rank, double ns)
{
    return (mt_loss){.ns = ns,
                     .rank = rank,
                     .frame = MT_ABSENT,
                     .site = MT_ABSENT,
                     .cause = (uint8_t)cause,
                     .form = (uint8_t)form};
}

void mt_ledger_add(mt_ledger *ledger, mt_loss loss)
{
    if (!(loss.ns >= 1))
        return;
    mt_loss *row = mt_array_push(&ledger->losses);
    ledger->short_of_memory |= !row;
    if (row)
        *row = loss;
}

void mt_ledger_move(mt_ledger *ledger, size_t row, double share, mt_cause cause)
{
    mt_loss *from = &ledger->losses.rows[row], part = *from;
    if (share >= 1) {
        from->cause = (uint8_t)cause;
    } else if (share > 0) {
        part.cause = (uint8_t)cause;
        part.ns *= share;
        from->ns -= part.ns;
        mt_ledger_add(ledger, part);
    }
}

bool mt_ledger_spread(mt_ledger *ledger, size_t first, size_t end, mt_loss_form form, double ns)
{
    double sum_ns = 0;
    for (size_t row = first; row < end; row++)
        sum_ns += ledger->losses.rows[row].ns;
    for (size_t row = first; row < end && sum_ns > 0; row++) {
        mt_loss part = ledger->losses.rows[row];
        part.ns *= ns / sum_ns;
        part.form = (uint8_t)form;
        mt_ledger_add(ledger, part);
    }
    return sum_ns > 0;
}

double mt_ledger_sum(const mt_ledger *ledger, mt_cause cause)
{
    double sum_ns = 0;
    MT_EACH (loss, &ledger->losses)
        sum_ns += loss->cause == cause ? loss->ns : 0;
    return sum_ns;
}

double mt_ledger_core_ns(const mt_ledger *ledger)
{
    double sum_ns = ledger->useful_ns;
    MT_EACH (loss, &ledger->losses)
        sum_ns += loss->ns;
    return sum_ns;
}

double mt_ledger_net_ns(const mt_ledger *ledger)
{
    double sum_ns = ledger->useful_ns;
    MT_EACH (loss, &ledger->losses)
        sum_ns += mt_cause_is_machine(loss->cause) ? 0 : loss->ns;
    return sum_ns;
}

static int by_rank(const void *rank, const void *account)
{
    return MT_ORDER(*(const int32_t *)rank, ((const mt_rank_account *)account)->rank->rank);
}

mt_rank_account *mt_ledger_rank(const mt_ledger *ledger, int32_t rank)
{
    return ledger->ranks.count ? bsearch(&rank, ledger->ranks.rows, ledger->ranks.count,
                                         sizeof(mt_rank_account), by_rank)
                               : NULL;
}

double mt_ledger_gain_ns(const mt_ledger *ledger, mt_remedy remedy)
{
    if (!ledger->has_waits && (remedy == MT_WITH_BALANCE || remedy == MT_WITH_GROUP_BALANCE))
        return NAN;
    MT_EACH (gain, &ledger->job->timeline.gains)
        if (gain->remedy == (int32_t)remedy)
            return fmax((double)gain->gain_ns, 0);
    return NAN;
}

void mt_ledger_free(mt_ledger *ledger)
{
    free(ledger->ranks.rows);
    free(ledger->losses.rows);
    *ledger = (mt_ledger){0};
}
