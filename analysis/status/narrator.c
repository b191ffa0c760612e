#include "status/narrator.h"

#include <inttypes.h>

#include "words/words.h"

const char *mt_narrator_verb(const mt_narrator *s, int64_t subjects, const char *one,
                             const char *many, const char *past)
{
    return s->is_over ? past : subjects == 1 ? one : many;
}

void mt_narrator_ranks(const mt_narrator *s, const mt_rank_list *ranks, bool begins_sentence)
{
    fprintf(s->out, "%sank%s %s", begins_sentence ? "R" : "r", ranks->count == 1 ? "" : "s",
            ranks->text);
    if (ranks->cut)
        fprintf(s->out, " (%" PRId64 " in all)", ranks->count);
}

void mt_narrator_site(const mt_narrator *s, int32_t site)
{
    mt_snapshot_print_site(s->out, s->snapshot, site);
}

void mt_narrator_position(const mt_narrator *s, const mt_snapshot_thread *thread)
{
    fprintf(s->out, "%s %s ", mt_words_ns((double)thread->duration_ns).text,
            thread->is_in_mpi ? "into" : "after");
    mt_narrator_site(s, thread->site);
}

void mt_narrator_standing(const mt_narrator *s, const mt_snapshot_thread *thread)
{
    if (!thread || !thread->standing)
        return;
    const mt_snapshot_rank *rank = &s->snapshot->ranks.rows[thread->rank];
    if (rank->state == MT_RANK_ALIVE)
        fprintf(s->out, "Rank %d is %s.\n", thread->rank, thread->standing);
    else
        fprintf(s->out, "At its last sample, %s before its %s, rank %d was %s.\n",
                mt_words_ns((double)thread->standing_age_ns).text,
                rank->is_end_seen ? "end" : "last sign of life", thread->rank, thread->standing);
}

/* Ranks that wait, directly or through others, for the first `count` vertices of the queue. */
static mt_rank_list find_waiters(mt_narrator *s, size_t count)
{
    mt_vertex *vertices = s->graph.vertices.rows;
    size_t sources = ++s->walk, reached = ++s->walk;
    for (size_t i = 0; i < count; i++)
        vertices[s->queue[i]].mark = sources;
    for (size_t next = 0; next < count; next++)
        for (size_t e = vertices[s->queue[next]].first_in; e; e = s->graph.edges.rows[e].next_in) {
            size_t waiter = s->graph.edges.rows[e].from;
            if (vertices[waiter].mark < sources) {
                vertices[waiter].mark = reached;
                s->queue[count++] = waiter;
            }
        }
    mt_rank_list waiters = {0};
    for (size_t rank = 0; rank < s->snapshot->ranks.count; rank++)
        if (vertices[rank].mark == reached)
            mt_rank_list_add(&waiters, (int32_t)rank);
    return waiters;
}

void mt_narrator_end_with_waiters(mt_narrator *s, size_t count)
{
    mt_rank_list waiters = find_waiters(s, count);
    if (waiters.count) {
        fputs("; ", s->out);
        mt_narrator_ranks(s, &waiters, false);
        fprintf(s->out, " %s for %s", mt_narrator_verb(s, waiters.count, "waits", "wait", "waited"),
                count == 1 ? "it" : "them");
    }
    fputs(".\n", s->out);
}
