#include "status/first_end.h"

#include <signal.h>

enum {
    TOGETHER_NS = 100000000, /* within this, deaths have one cause */
    APART_NS = 500000000,    /* killing all the ranks of a job takes less */
    HEARTBEAT_NS = 1000000000,
};

mt_end_kind mt_end_kind_of(const mt_snapshot_rank *rank)
{
    int signal = rank->end_signal;
    if (rank->state == MT_RANK_UNSEEN || rank->state == MT_RANK_ALIVE)
        return MT_END_NONE;
    if (rank->state == MT_RANK_ABORTED)
        return MT_END_ABORT;
    if (signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
        signal == SIGTRAP || signal == SIGSYS || signal == SIGXFSZ)
        return MT_END_FAULT;
    if (rank->state == MT_RANK_EXITED)
        return MT_END_EXIT;
    if (signal == SIGABRT || signal == SIGPIPE)
        return MT_END_GAVE_UP;
    if (signal)
        return MT_END_KILLED;
    return rank->state == MT_RANK_FINALIZED ? MT_END_NONE : MT_END_SILENT;
}

/* What a rank does once the job is being killed, in a handler or on losing a peer, is no cause. */
static bool is_own_doing(const mt_first_end *first, const mt_snapshot_rank *rank)
{
    mt_end_kind kind = mt_end_kind_of(rank);
    if (kind == MT_END_FAULT || kind == MT_END_ABORT)
        return mt_minus(rank->end_ns, first->first_kill_ns) <= TOGETHER_NS;
    return (kind == MT_END_EXIT || kind == MT_END_GAVE_UP) && rank->end_ns <= first->first_kill_ns;
}

/* Launchers and batch systems send SIGTERM and then SIGKILL. So a few ranks that got SIGKILL
 * before all others ended otherwise were picked out, most often for their memory; and so were a
 * few that were killed well before a SIGTERM reached the rest. */
static void find_singled_out(const mt_snapshot *snapshot, mt_first_end *first)
{
    int signal = first->first_kill_signal;
    int64_t until_ns = mt_plus(first->first_kill_ns, TOGETHER_NS), next_ns = INT64_MAX;
    size_t early = 0, rest = 0;
    bool ended_otherwise = false, ended_politely = false;
    MT_EACH (rank, &snapshot->ranks) {
        mt_end_kind kind = mt_end_kind_of(rank);
        bool is_early =
            kind == MT_END_KILLED && rank->end_signal == signal && rank->end_ns <= until_ns;
        early += is_early;
        rest += !is_early && rank->state != MT_RANK_UNSEEN;
        if (is_early || kind == MT_END_NONE)
            continue;
        if (rank->is_end_seen || rank->end_ns > until_ns)
            next_ns = MIN(next_ns, rank->end_ns);
        ended_otherwise |= kind != MT_END_SILENT && rank->end_signal != signal;
        ended_politely |= rank->end_signal == SIGTERM;
    }
    bool is_apart = next_ns < INT64_MAX && mt_minus(next_ns, first->first_kill_ns) > APART_NS;
    if (early <= rest &&
        (signal == SIGKILL ? is_apart || ended_otherwise : is_apart && ended_politely))
        first->singled_out_ns = until_ns;
}

/* Ranks that were killed together differ by the time that the killing takes, and where their end
 * was not seen by a period of the heartbeat, which grows from a fiftieth of the run to a second. */
static bool fell_silent_early(const mt_first_end *first, const mt_snapshot_rank *rank)
{
    int64_t slack_ns = APART_NS + (rank->is_end_seen ? 0 : MIN(rank->ran_ns / 50, HEARTBEAT_NS));
    int64_t others_ns = MIN(MIN(first->first_own_ns, first->first_kill_ns), first->last_ns);
    return mt_minus(others_ns, rank->end_ns) > slack_ns;
}

bool mt_ended_by_itself(const mt_first_end *first, const mt_snapshot_rank *rank)
{
    mt_end_kind kind = mt_end_kind_of(rank);
    if (first->all_exited)
        return false;
    if (kind != MT_END_KILLED && kind != MT_END_SILENT)
        return kind != MT_END_NONE && (first->any_alive || is_own_doing(first, rank));
    if (rank->state == MT_RANK_FINALIZED || rank->end_ns > first->first_own_ns)
        return false;
    if (first->is_alone || (first->any_alive && first->first_own_ns == INT64_MAX))
        return true;
    if (kind == MT_END_SILENT)
        return fell_silent_early(first, rank);
    return rank->end_signal == first->first_kill_signal && rank->end_ns <= first->singled_out_ns;
}

static void find_moments(const mt_snapshot *snapshot, mt_first_end *first)
{
    MT_EACH (rank, &snapshot->ranks) {
        if (rank->state != MT_RANK_UNSEEN)
            first->last_ns = MAX(first->last_ns, rank->end_ns);
        if (mt_end_kind_of(rank) == MT_END_KILLED && rank->end_ns < first->first_kill_ns) {
            first->first_kill_ns = rank->end_ns;
            first->first_kill_signal = rank->end_signal;
        }
    }
    MT_EACH (rank, &snapshot->ranks)
        if (is_own_doing(first, rank))
            first->first_own_ns = MIN(first->first_own_ns, rank->end_ns);
    if (first->first_kill_signal)
        find_singled_out(snapshot, first);
}

static bool exited_together(const mt_snapshot *snapshot, const mt_first_end *first)
{
    MT_EACH (rank, &snapshot->ranks)
        if (mt_end_kind_of(rank) != MT_END_EXIT ||
            rank->exit_status != snapshot->ranks.rows->exit_status)
            return false;
    return !first->is_alone && mt_minus(first->last_ns, first->first_own_ns) <= APART_NS;
}

mt_first_end mt_first_end_find(const mt_snapshot *snapshot)
{
    mt_first_end first = {.rank = MT_SNAPSHOT_NONE,
                          .any_alive = mt_snapshot_count(snapshot, MT_RANK_ALIVE) > 0,
                          .is_alone = snapshot->ranks.count == 1,
                          .first_kill_ns = INT64_MAX,
                          .first_own_ns = INT64_MAX,
                          .last_ns = INT64_MIN,
                          .singled_out_ns = INT64_MIN};
    find_moments(snapshot, &first);
    first.all_exited = exited_together(snapshot, &first);
    const mt_snapshot_rank *ranks = snapshot->ranks.rows;
    MT_EACH (rank, &snapshot->ranks)
        if (mt_ended_by_itself(&first, rank) &&
            (first.rank == MT_SNAPSHOT_NONE || rank->end_ns < ranks[first.rank].end_ns))
            first.rank = (int32_t)(rank - ranks);
    return first;
}
