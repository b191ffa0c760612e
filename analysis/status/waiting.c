#include "status/waiting.h"

#include <signal.h>

/* LAST_SEEN is outside MPI at its last sign of life, and may have died there. */
typedef enum { WAITING, ENDED, FINISHED, UNSEEN, COMPUTING, LAST_SEEN, BUSY } standing;

/* A launcher may answer one rank's SIGKILL with SIGKILL for all, so that signal proves nothing. */
static bool lived_to_the_end(const mt_snapshot_rank *rank)
{
    return rank->state == MT_RANK_ALIVE || (rank->end_signal && rank->end_signal != SIGKILL);
}

static standing standing_of(const mt_narrator *s, int32_t rank)
{
    const mt_vertex *vertex = &s->graph.vertices.rows[rank];
    const mt_snapshot_rank *row = &s->snapshot->ranks.rows[rank];
    if (row->state == MT_RANK_UNSEEN)
        return UNSEEN;
    if (vertex->has_died || row->state == MT_RANK_ABORTED)
        return ENDED;
    if (vertex->is_final)
        return FINISHED;
    if (!vertex->first_out)
        return lived_to_the_end(row) ? COMPUTING : LAST_SEEN;
    for (size_t e = vertex->first_out; e; e = s->graph.edges.rows[e].next_out)
        if (s->graph.vertices.rows[s->graph.edges.rows[e].to].first_out)
            return WAITING;
    return BUSY;
}

/* A rank that has finished is no cause for a wildcard that others can still serve. */
static bool is_awaited(const mt_narrator *s, int32_t rank)
{
    const mt_vertex *vertex = &s->graph.vertices.rows[rank];
    for (size_t e = vertex->first_in; e; e = s->graph.edges.rows[e].next_in)
        if (vertex->is_free || !s->graph.vertices.rows[s->graph.edges.rows[e].from].is_free)
            return true;
    return false;
}

/* The longest stay of the queued ranks, in MPI or out of it. */
static const mt_snapshot_thread *longest_stay(const mt_narrator *s, size_t count, bool in_mpi)
{
    const mt_snapshot_thread *longest = NULL;
    for (size_t i = 0; i < count; i++)
        MT_EACH_THREAD (thread, s->snapshot, s->queue[i])
            if (thread->is_in_mpi == in_mpi &&
                (!longest || thread->duration_ns > longest->duration_ns))
                longest = thread;
    return longest;
}

static void say_whereabouts(const mt_narrator *s, const mt_snapshot_thread *thread, size_t count)
{
    if (!thread || thread->site == MT_SNAPSHOT_NONE)
        return;
    fputs(", ", s->out);
    if (count > 1)
        fprintf(s->out, "rank %d ", thread->rank);
    mt_narrator_position(s, thread);
}

static void say_standing(const mt_narrator *s, standing kind, int64_t count)
{
    const char *be = mt_narrator_verb(s, count, "is", "are", count == 1 ? "was" : "were");
    if (kind == FINISHED)
        fprintf(s->out, " %s already called MPI_Finalize",
                mt_narrator_verb(s, count, "has", "have", "had"));
    else if (kind == UNSEEN)
        fprintf(s->out, " %s no trace to read", count == 1 ? "has" : "have");
    else if (kind == LAST_SEEN)
        fprintf(s->out, " %s last seen outside MPI", count == 1 ? "was" : "were");
    else
        fprintf(s->out, kind == COMPUTING ? " %s still computing" : " %s busy inside MPI", be);
}

static void tell_standing(mt_narrator *s, standing kind, bool only_if_awaited)
{
    mt_rank_list ranks = {0};
    size_t count = 0;
    for (int32_t rank = 0; (size_t)rank < s->snapshot->ranks.count; rank++)
        if (standing_of(s, rank) == kind && (!only_if_awaited || is_awaited(s, rank))) {
            mt_rank_list_add(&ranks, rank);
            s->queue[count++] = rank;
        }
    if (!count)
        return;
    mt_narrator_ranks(s, &ranks, true);
    say_standing(s, kind, ranks.count);
    const mt_snapshot_thread *longest =
        kind == FINISHED ? NULL : longest_stay(s, count, kind == BUSY);
    say_whereabouts(s, longest, count);
    mt_narrator_end_with_waiters(s, count);
    mt_narrator_standing(s, longest);
}

static void tell_collectives(mt_narrator *s)
{
    int told = 0;
    MT_EACH (vertex, &s->graph.vertices) {
        if (vertex->kind != MT_VERTEX_COLLECTIVE || vertex->is_final || told >= MT_MAX_OF_A_KIND)
            continue;
        mt_attendance all;
        mt_graph_attendance(s->snapshot, vertex->op, &all);
        if (!all.missing.count)
            continue;
        told++;
        mt_narrator_ranks(s, &all.missing, true);
        fprintf(s->out, " %s missing from ",
                mt_narrator_verb(s, all.missing.count, "is", "are",
                                 all.missing.count == 1 ? "was" : "were"));
        mt_narrator_site(s, vertex->op->site);
        fprintf(s->out, " on %s", s->snapshot->comms.rows[vertex->op->comm].name);
        if (all.variant_count) {
            fputs(", which ", s->out);
            mt_narrator_ranks(s, &all.variants[0].ranks, false);
            fputs(" entered", s->out);
        }
        fputs(".\n", s->out);
    }
}

static void tell_stray_message(const mt_narrator *s)
{
    MT_EACH (edge, &s->graph.edges) {
        const mt_vertex *waiter = &s->graph.vertices.rows[edge->from];
        if (!edge->op || !waiter->is_guess || edge->op->kind == MT_OP_SEND)
            continue;
        fprintf(s->out, "Rank %zu sent rank %d a message that was not received: ", edge->to,
                waiter->thread->rank);
        if (edge->op->tag >= 0)
            fprintf(s->out, "its tag may not be %d, or ", edge->op->tag);
        fprintf(s->out, "it may be on another communicator%s.\n",
                standing_of(s, (int32_t)edge->to) == COMPUTING
                    ? ", or it moves only while its sender is in MPI"
                    : "");
        return;
    }
}

void mt_tell_calm(mt_narrator *s)
{
    size_t counts[BUSY + 1] = {0}, ranks = s->snapshot->ranks.count;
    for (int32_t rank = 0; (size_t)rank < ranks; rank++)
        counts[standing_of(s, rank)]++;
    if (mt_snapshot_count(s->snapshot, MT_RANK_FINALIZED) + counts[UNSEEN] == ranks) {
        fprintf(s->out, "The job has finished: every rank%s called MPI_Finalize.\n",
                counts[UNSEEN] ? " with a trace" : "");
    } else if (counts[FINISHED]) {
        tell_standing(s, COMPUTING, false);
        tell_standing(s, LAST_SEEN, false);
        tell_standing(s, BUSY, false);
        tell_standing(s, FINISHED, false);
    } else if (!s->snapshot->lacks_operations) {
        fprintf(s->out, "No rank %s waiting for another that has yet to do its part.\n",
                s->is_over ? "was" : "is");
    }
}

void mt_tell_waiting(mt_narrator *s)
{
    for (standing kind = FINISHED; kind <= BUSY; kind++)
        tell_standing(s, kind, true);
    tell_collectives(s);
    tell_stray_message(s);
}

int32_t mt_waiting_culprit(const mt_narrator *s)
{
    for (int32_t rank = 0; (size_t)rank < s->snapshot->ranks.count; rank++)
        if (standing_of(s, rank) >= FINISHED && is_awaited(s, rank))
            return rank;
    return MT_SNAPSHOT_NONE;
}
