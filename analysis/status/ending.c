#include "status/ending.h"

#include <string.h>

#include "words/words.h"

enum { MAX_WAYS = 3 }; /* of ending by themselves, each of which gets a sentence */

const mt_snapshot_thread *mt_ending_thread(const mt_snapshot *snapshot, int32_t rank)
{
    const mt_snapshot_thread *found = NULL;
    MT_EACH_THREAD (thread, snapshot, rank)
        if (!found || thread->is_in_mpi > found->is_in_mpi ||
            (thread->is_in_mpi && thread->duration_ns > found->duration_ns))
            found = thread;
    return found;
}

static bool ended_alike(const mt_snapshot_rank *a, const mt_snapshot_rank *b)
{
    mt_end_kind kind = mt_end_kind_of(a);
    return kind == mt_end_kind_of(b) &&
           (kind == MT_END_ABORT || kind == MT_END_EXIT ? a->exit_status == b->exit_status
                                                        : a->end_signal == b->end_signal);
}

static void say_how(const mt_narrator *s, const mt_snapshot_rank *rank, bool was_first)
{
    mt_end_kind kind = mt_end_kind_of(rank);
    if (kind == MT_END_ABORT || kind == MT_END_EXIT) {
        fputs(kind == MT_END_ABORT ? " called MPI_Abort" : " exited without MPI_Finalize", s->out);
        if (rank->exit_status)
            fprintf(s->out, ", with %s %d", kind == MT_END_ABORT ? "code" : "status",
                    rank->exit_status);
    } else if (kind == MT_END_SILENT) {
        fputs(was_first           ? " died first"
              : rank->is_end_seen ? " died"
                                  : " died or fell silent",
              s->out);
    } else {
        fprintf(s->out, " died%s of %s (%s)", was_first ? " first," : "",
                mt_words_signal(rank->end_signal).text, strsignal(rank->end_signal));
    }
}

static void say_where(const mt_narrator *s, int32_t rank, bool is_one_of_several)
{
    const mt_snapshot_thread *thread = mt_ending_thread(s->snapshot, rank);
    if (!thread || thread->site == MT_SNAPSHOT_NONE)
        return;
    fputc(',', s->out);
    if (is_one_of_several)
        fprintf(s->out, " first rank %d,", rank);
    MT_EACH_THREAD (other, s->snapshot, rank)
        if (strcmp(mt_snapshot_function(s->snapshot, other->site), "MPI_Abort") == 0) {
            fprintf(s->out, " at %s", s->snapshot->sites.rows[other->site].place);
            return;
        }
    fputc(' ', s->out);
    mt_narrator_position(s, thread);
}

/* Of that rank and those that ended by themselves in the same way. */
static void tell_way(mt_narrator *s, int32_t earliest)
{
    const mt_snapshot_rank *ranks = s->snapshot->ranks.rows;
    mt_rank_list alike = {0};
    size_t count = 0;
    MT_EACH (rank, &s->snapshot->ranks)
        if (s->graph.vertices.rows[rank - ranks].has_died && ended_alike(rank, &ranks[earliest])) {
            mt_rank_list_add(&alike, (int32_t)(rank - ranks));
            s->queue[count++] = (size_t)(rank - ranks);
        }
    mt_narrator_ranks(s, &alike, true);
    say_how(s, &ranks[earliest],
            s->is_over && earliest == s->graph.first_end.rank && count < s->snapshot->ranks.count);
    say_where(s, earliest, count > 1);
    mt_narrator_end_with_waiters(s, count);
    mt_narrator_standing(s, mt_ending_thread(s->snapshot, earliest));
}

/* The first rank that ended by itself in none of those ranks' ways, or MT_SNAPSHOT_NONE. */
static int32_t next_way(const mt_narrator *s, const int32_t *told, size_t count)
{
    const mt_snapshot_rank *ranks = s->snapshot->ranks.rows, *next = NULL;
    MT_EACH (rank, &s->snapshot->ranks) {
        bool is_new = s->graph.vertices.rows[rank - ranks].has_died;
        for (size_t i = 0; i < count; i++)
            is_new &= !ended_alike(rank, &ranks[told[i]]);
        if (is_new && (!next || rank->end_ns < next->end_ns))
            next = rank;
    }
    return next ? (int32_t)(next - ranks) : MT_SNAPSHOT_NONE;
}

/* The ranks that were killed with the job. */
typedef struct {
    bool any;                      /* that had not finished */
    const mt_snapshot_rank *first; /* of those with a known signal */
    int64_t ran_ns;
} killed_ranks;

static killed_ranks find_killed(const mt_narrator *s)
{
    killed_ranks killed = {0};
    MT_EACH (rank, &s->snapshot->ranks) {
        int32_t number = (int32_t)(rank - s->snapshot->ranks.rows);
        mt_end_kind kind = mt_end_kind_of(rank);
        killed.ran_ns = MAX(killed.ran_ns, rank->ran_ns);
        if (kind == MT_END_NONE || s->graph.vertices.rows[number].has_died)
            continue;
        killed.any |= rank->state != MT_RANK_FINALIZED;
        if (kind == MT_END_KILLED && (!killed.first || rank->end_ns < killed.first->end_ns))
            killed.first = rank;
    }
    return killed;
}

static void tell_rest(const mt_narrator *s, const killed_ranks *killed)
{
    int64_t since_ns = s->snapshot->ranks.rows[s->graph.first_end.rank].end_ns;
    fputs("The job was then ended", s->out);
    if (killed->first)
        fprintf(s->out, " by %s", mt_words_signal(killed->first->end_signal).text);
    if (killed->first && killed->first->end_ns > since_ns)
        fprintf(s->out, ", %s later", mt_words_ns(mt_minus(killed->first->end_ns, since_ns)).text);
    fputs(".\n", s->out);
}

static void tell_whole(const mt_narrator *s, const killed_ranks *killed)
{
    mt_short_text ran = mt_words_ns((double)killed->ran_ns);
    if (s->graph.first_end.all_exited)
        fprintf(s->out, "All ranks exited without MPI_Finalize, with status %d, after %s.\n",
                s->snapshot->ranks.rows->exit_status, ran.text);
    else if (killed->first)
        fprintf(s->out, "The job was killed as a whole, by %s, after %s.\n",
                mt_words_signal(killed->first->end_signal).text, ran.text);
    else
        fprintf(s->out,
                "The job was killed or fell silent after %s, and the last signs of life show no "
                "rank that ended first.\n",
                ran.text);
}

void mt_tell_ending(mt_narrator *s)
{
    int32_t told[MAX_WAYS];
    size_t ways = 0;
    for (; ways < MAX_WAYS && (told[ways] = next_way(s, told, ways)) != MT_SNAPSHOT_NONE; ways++)
        tell_way(s, told[ways]);
    killed_ranks killed = find_killed(s);
    if (s->is_over && killed.any)
        (ways ? tell_rest : tell_whole)(s, &killed);
}
