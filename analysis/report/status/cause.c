#include "report/status/cause.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "report/status/graph.h"
#include "report/words.h"

enum { MAX_OF_A_KIND = 2, MAX_LINKS = 4 };

typedef struct {
    const mt_scene *scene;
    mt_graph graph;
    FILE *out;
    bool is_over;  /* no rank is alive, so all is told in the past */
    size_t *queue; /* with room for every vertex */
    size_t walk;   /* the mark of the latest walk; marks of earlier ones are smaller */
} story;

static const char *verb(const story *s, int64_t subjects, const char *one, const char *many,
                        const char *past)
{
    return s->is_over ? past : subjects == 1 ? one : many;
}

static void say_ranks(const story *s, const mt_rank_list *ranks, bool begins_sentence)
{
    fprintf(s->out, "%sank%s %s", begins_sentence ? "R" : "r", ranks->count == 1 ? "" : "s",
            ranks->text);
    if (ranks->cut)
        fprintf(s->out, " (%" PRId64 " in all)", ranks->count);
}

static void say_site(const story *s, int32_t site)
{
    mt_scene_print_site(s->out, s->scene, site);
}

/* Ranks that wait, directly or through others, for the first `count` vertices of the queue. */
static mt_rank_list find_waiters(story *s, size_t count)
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
    for (size_t rank = 0; rank < s->scene->ranks.count; rank++)
        if (vertices[rank].mark == reached)
            mt_rank_list_add(&waiters, (int32_t)rank);
    return waiters;
}

static void end_with_waiters(story *s, size_t count, int64_t culprits)
{
    mt_rank_list waiters = find_waiters(s, count);
    if (waiters.count) {
        fputs("; ", s->out);
        say_ranks(s, &waiters, false);
        fprintf(s->out, " %s for %s", verb(s, waiters.count, "waits", "wait", "waited"),
                culprits == 1 ? "it" : "them");
    }
    fputs(".\n", s->out);
}

static void tell_mismatches(story *s)
{
    int told = 0;
    MT_EACH (vertex, &s->graph.vertices) {
        if (vertex->kind != MT_VERTEX_COLLECTIVE || !vertex->is_final || told++ >= MAX_OF_A_KIND)
            continue;
        mt_attendance all;
        mt_graph_attendance(s->scene, vertex->op, &all);
        fprintf(s->out, "Ranks %s in different collectives on %s:", s->is_over ? "were" : "are",
                s->scene->comms.rows[vertex->op->comm].name);
        for (size_t i = 0; i < all.variant_count; i++) {
            fputs(i ? "; " : " ", s->out);
            say_ranks(s, &all.variants[i].ranks, false);
            fputs(" called ", s->out);
            say_site(s, all.variants[i].site);
            if (all.variants[i].root >= 0)
                fprintf(s->out, " with root %d", all.variants[i].root);
        }
        fputs(".\n", s->out);
    }
}

/* An edge to a target that waits and cannot get on either, or 0. */
static size_t stuck_edge(const story *s, size_t vertex)
{
    const mt_vertex *from = &s->graph.vertices.rows[vertex];
    size_t found = 0;
    for (size_t e = from->is_final ? 0 : from->first_out; e; e = s->graph.edges.rows[e].next_out) {
        const mt_vertex *to = &s->graph.vertices.rows[s->graph.edges.rows[e].to];
        if (!to->is_free && !to->is_final)
            found = e;
    }
    return found;
}

static size_t next_stuck(const story *s, size_t vertex)
{
    return s->graph.edges.rows[stuck_edge(s, vertex)].to;
}

static void say_link(const story *s, size_t thread_vertex)
{
    const mt_scene_thread *thread = s->graph.vertices.rows[thread_vertex].thread;
    const mt_edge *edge = &s->graph.edges.rows[stuck_edge(s, thread_vertex)];
    fprintf(s->out, "rank %d %s in ", thread->rank, s->is_over ? "waited" : "waits");
    say_site(s, thread->site);
    mt_vertex_kind kind = s->graph.vertices.rows[edge->to].kind;
    if (kind == MT_VERTEX_ANYONE)
        fputs(" for any rank", s->out);
    else if (kind == MT_VERTEX_COLLECTIVE)
        fprintf(s->out, " on %s for rank %zu", s->scene->comms.rows[edge->op->comm].name,
                next_stuck(s, edge->to));
    else
        fprintf(s->out, " for rank %zu", edge->to);
    if (edge->op->tag >= 0)
        fprintf(s->out, " (tag %d)", edge->op->tag);
}

/* Puts the cycle's threads in the queue, from the lowest rank on. */
static size_t list_cycle(story *s, size_t start)
{
    size_t lowest = start, count = 0;
    for (size_t at = next_stuck(s, start); at != start; at = next_stuck(s, at))
        lowest = MIN(lowest, at);
    size_t at = lowest;
    do {
        if (s->graph.vertices.rows[at].kind == MT_VERTEX_THREAD)
            s->queue[count++] = at;
        at = next_stuck(s, at);
    } while (at != lowest);
    return count;
}

static void tell_cycle(story *s, size_t start)
{
    size_t count = list_cycle(s, start), in_collectives = 0;
    bool is_sure = true, has_wildcard = false;
    for (size_t i = 0; i < count; i++) {
        const mt_vertex *vertex = &s->graph.vertices.rows[s->queue[i]];
        mt_vertex_kind target = s->graph.vertices.rows[next_stuck(s, s->queue[i])].kind;
        in_collectives += target == MT_VERTEX_COLLECTIVE;
        has_wildcard |= target == MT_VERTEX_ANYONE;
        /* A loop that polls, or another thread, may yet do something else. */
        is_sure &= !vertex->is_guess && !vertex->thread->polls;
        MT_EACH_THREAD (thread, s->scene, vertex->thread->rank)
            is_sure &= thread->is_in_mpi;
    }
    fputs(is_sure ? "Deadlock" : "Probable deadlock", s->out);
    if (has_wildcard)
        fputs(", with no rank left that could send", s->out);
    else if (count > 1)
        fprintf(s->out, ", a cycle of %zu ranks%s", count,
                in_collectives == count ? " in different collectives" : "");
    for (size_t i = 0; i < count; i++) {
        if (count > MAX_LINKS && i >= MAX_LINKS - 2 && i + 1 < count)
            continue;
        fputs(i == 0                                ? ": "
              : count > MAX_LINKS && i + 1 == count ? "; and so on, until "
                                                    : "; ",
              s->out);
        say_link(s, s->queue[i]);
    }
    fputs(".\n", s->out);
}

/* Each stuck vertex leads to one other, so a walk that meets its own track has found a cycle. */
static void tell_cycles(story *s)
{
    mt_vertex *vertices = s->graph.vertices.rows;
    size_t before = s->walk, cycles = 0;
    for (size_t rank = 0; rank < s->scene->ranks.count; rank++) {
        size_t at = rank, walk = ++s->walk;
        while (!vertices[at].is_free && vertices[at].mark <= before && stuck_edge(s, at)) {
            vertices[at].mark = walk;
            at = next_stuck(s, at);
        }
        if (vertices[at].mark == walk && cycles++ < MAX_OF_A_KIND)
            tell_cycle(s, at);
    }
    if (cycles > MAX_OF_A_KIND)
        fprintf(s->out, "That makes %d of %zu cycles.\n", MAX_OF_A_KIND, cycles);
}

typedef enum { WAITING, ABORTED, EXITED, DEAD, FINISHED, UNSEEN, COMPUTING, BUSY } plight;

static plight plight_of(const story *s, int32_t rank)
{
    const mt_vertex *vertex = &s->graph.vertices.rows[rank];
    mt_fate fate = s->scene->ranks.rows[rank].fate;
    if (fate == MT_FATE_UNSEEN)
        return UNSEEN;
    if (fate == MT_FATE_ABORTED || fate == MT_FATE_EXITED)
        return fate == MT_FATE_ABORTED ? ABORTED : EXITED;
    if (vertex->is_final || vertex->has_died)
        return vertex->has_died ? DEAD : FINISHED;
    if (!vertex->first_out)
        return COMPUTING;
    for (size_t e = vertex->first_out; e; e = s->graph.edges.rows[e].next_out)
        if (s->graph.vertices.rows[s->graph.edges.rows[e].to].first_out)
            return WAITING;
    return BUSY;
}

/* A rank that has finished is no cause for a wildcard that others can still serve. */
static bool is_awaited(const story *s, int32_t rank)
{
    const mt_vertex *vertex = &s->graph.vertices.rows[rank];
    for (size_t e = vertex->first_in; e; e = s->graph.edges.rows[e].next_in)
        if (vertex->is_free || !s->graph.vertices.rows[s->graph.edges.rows[e].from].is_free)
            return true;
    return false;
}

/* The longest stay of the queued ranks, in MPI or out of it. */
static void say_whereabouts(const story *s, size_t count, plight kind)
{
    const mt_scene_thread *longest = NULL;
    for (size_t i = 0; i < count; i++)
        MT_EACH_THREAD (thread, s->scene, s->queue[i]) {
            bool fits = kind == COMPUTING ? !thread->is_in_mpi : thread->is_in_mpi || !longest;
            if (fits && (!longest || (kind != COMPUTING && !longest->is_in_mpi) ||
                         thread->duration_ns > longest->duration_ns))
                longest = thread;
        }
    if (!longest || longest->site == MT_SCENE_NONE)
        return;
    if (count > 1)
        fprintf(s->out, ", rank %d", longest->rank);
    if (kind == ABORTED && longest->is_in_mpi) {
        fprintf(s->out, " at %s", s->scene->sites.rows[longest->site].place);
        return;
    }
    fprintf(s->out, "%s %s %s ", count > 1 ? "" : ",", mt_words_ns(longest->duration_ns).text,
            longest->is_in_mpi ? "into" : "after");
    say_site(s, longest->site);
}

static void say_plight(const story *s, plight kind, int64_t count)
{
    const char *be = s->is_over ? (count == 1 ? "was" : "were") : count == 1 ? "is" : "are";
    const char *have = verb(s, count, "has", "have", "had");
    if (kind == ABORTED)
        fputs(" called MPI_Abort", s->out);
    else if (kind == EXITED)
        fputs(" exited without MPI_Finalize", s->out);
    else if (kind == DEAD)
        fputs(s->is_over ? " died first" : " died or fell silent", s->out);
    else if (kind == FINISHED)
        fprintf(s->out, " %s already called MPI_Finalize", have);
    else if (kind == UNSEEN)
        fprintf(s->out, " %s no trace to read", count == 1 ? "has" : "have");
    else
        fprintf(s->out, kind == COMPUTING ? " %s still computing" : " %s busy inside MPI", be);
}

static void tell_plight(story *s, plight kind, bool only_if_awaited)
{
    mt_rank_list ranks = {0};
    size_t count = 0;
    for (int32_t rank = 0; (size_t)rank < s->scene->ranks.count; rank++)
        if (plight_of(s, rank) == kind && (!only_if_awaited || is_awaited(s, rank))) {
            mt_rank_list_add(&ranks, rank);
            s->queue[count++] = rank;
        }
    if (!count)
        return;
    say_ranks(s, &ranks, true);
    say_plight(s, kind, ranks.count);
    if (kind != FINISHED)
        say_whereabouts(s, count, kind);
    end_with_waiters(s, count, ranks.count);
}

static void tell_collectives(story *s)
{
    int told = 0;
    MT_EACH (vertex, &s->graph.vertices) {
        if (vertex->kind != MT_VERTEX_COLLECTIVE || vertex->is_final || told >= MAX_OF_A_KIND)
            continue;
        mt_attendance all;
        mt_graph_attendance(s->scene, vertex->op, &all);
        if (!all.missing.count)
            continue;
        told++;
        say_ranks(s, &all.missing, true);
        fprintf(s->out, " %s missing from ",
                verb(s, all.missing.count, "is", "are", all.missing.count == 1 ? "was" : "were"));
        say_site(s, vertex->op->site);
        fprintf(s->out, " on %s", s->scene->comms.rows[vertex->op->comm].name);
        if (all.variant_count) {
            fputs(", which ", s->out);
            say_ranks(s, &all.variants[0].ranks, false);
            fputs(" entered", s->out);
        }
        fputs(".\n", s->out);
    }
}

static void tell_stray_message(const story *s)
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
                plight_of(s, (int32_t)edge->to) == COMPUTING
                    ? ", or it moves only while its sender is in MPI"
                    : "");
        return;
    }
}

/* With nobody waiting for a certain rank, what remains is who has not finished. */
static void tell_calm(story *s)
{
    size_t counts[BUSY + 1] = {0}, ranks = s->scene->ranks.count;
    for (int32_t rank = 0; (size_t)rank < ranks; rank++)
        counts[plight_of(s, rank)]++;
    if (mt_scene_count(s->scene, MT_FATE_FINALIZED) + counts[UNSEEN] == ranks) {
        fprintf(s->out, "The job has finished: every rank%s called MPI_Finalize.\n",
                counts[UNSEEN] ? " with a trace" : "");
    } else if (counts[FINISHED]) {
        tell_plight(s, COMPUTING, false);
        tell_plight(s, BUSY, false);
        tell_plight(s, FINISHED, false);
    } else {
        fprintf(s->out, "No rank %s waiting for another that has yet to do its part.\n",
                s->is_over ? "was" : "is");
    }
}

static void tell(story *s)
{
    tell_plight(s, ABORTED, false);
    tell_plight(s, EXITED, false);
    tell_plight(s, DEAD, false);
    tell_mismatches(s);
    tell_cycles(s);
    tell_plight(s, FINISHED, true);
    tell_plight(s, COMPUTING, true);
    tell_plight(s, UNSEEN, true);
    tell_plight(s, BUSY, true);
    tell_collectives(s);
    tell_stray_message(s);
    if (ftell(s->out) == 0)
        tell_calm(s);
}

mt_status mt_cause_tell(const mt_scene *scene, char **sentences)
{
    story s = {.scene = scene, .is_over = mt_scene_count(scene, MT_FATE_ALIVE) == 0};
    size_t size;
    *sentences = NULL;
    mt_status status = mt_graph_build(scene, &s.graph);
    s.queue = calloc(s.graph.vertices.count + 1, sizeof *s.queue);
    s.out = status == MT_OK && s.queue ? open_memstream(sentences, &size) : NULL;
    if (s.out)
        tell(&s);
    if (status == MT_OK && (!s.out || fclose(s.out) != 0))
        status = mt_fail_memory();
    free(s.queue);
    mt_graph_free(&s.graph);
    return status;
}
