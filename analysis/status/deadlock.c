#include "status/deadlock.h"

enum { MAX_LINKS = 4 };

static void tell_mismatches(mt_narrator *s)
{
    int told = 0;
    MT_EACH (vertex, &s->graph.vertices) {
        if (vertex->kind != MT_VERTEX_COLLECTIVE || !vertex->is_final || told++ >= MT_MAX_OF_A_KIND)
            continue;
        mt_attendance all;
        mt_graph_attendance(s->snapshot, vertex->op, &all);
        fprintf(s->out, "Ranks %s in different collectives on %s:", s->is_over ? "were" : "are",
                s->snapshot->comms.rows[vertex->op->comm].name);
        for (size_t i = 0; i < all.variant_count; i++) {
            fputs(i ? "; " : " ", s->out);
            mt_narrator_ranks(s, &all.variants[i].ranks, false);
            fputs(" called ", s->out);
            mt_narrator_site(s, all.variants[i].site);
            if (all.variants[i].root >= 0)
                fprintf(s->out, " with root %d", all.variants[i].root);
        }
        fputs(".\n", s->out);
    }
}

/* An edge to a target that waits and cannot get on either, or 0. */
static size_t stuck_edge(const mt_narrator *s, size_t vertex)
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

static size_t next_stuck(const mt_narrator *s, size_t vertex)
{
    return s->graph.edges.rows[stuck_edge(s, vertex)].to;
}

static void say_link(const mt_narrator *s, size_t thread_vertex)
{
    const mt_snapshot_thread *thread = s->graph.vertices.rows[thread_vertex].thread;
    const mt_edge *edge = &s->graph.edges.rows[stuck_edge(s, thread_vertex)];
    fprintf(s->out, "rank %d %s in ", thread->rank, s->is_over ? "waited" : "waits");
    mt_narrator_site(s, thread->site);
    mt_vertex_kind kind = s->graph.vertices.rows[edge->to].kind;
    if (kind == MT_VERTEX_ANYONE)
        fputs(" for any rank", s->out);
    else if (kind == MT_VERTEX_COLLECTIVE)
        fprintf(s->out, " on %s for rank %zu", s->snapshot->comms.rows[edge->op->comm].name,
                next_stuck(s, edge->to));
    else
        fprintf(s->out, " for rank %zu", edge->to);
    if (edge->op->tag >= 0)
        fprintf(s->out, " (tag %d)", edge->op->tag);
}

/* Puts the cycle's threads in the queue, from the lowest rank on. */
static size_t list_cycle(mt_narrator *s, size_t start)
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

static void tell_cycle(mt_narrator *s, size_t start)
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
        MT_EACH_THREAD (thread, s->snapshot, vertex->thread->rank)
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
static void tell_cycles(mt_narrator *s)
{
    mt_vertex *vertices = s->graph.vertices.rows;
    size_t before = s->walk, cycles = 0;
    for (size_t rank = 0; rank < s->snapshot->ranks.count; rank++) {
        size_t at = rank, walk = ++s->walk;
        while (!vertices[at].is_free && vertices[at].mark <= before && stuck_edge(s, at)) {
            vertices[at].mark = walk;
            at = next_stuck(s, at);
        }
        if (vertices[at].mark == walk && cycles++ < MT_MAX_OF_A_KIND)
            tell_cycle(s, at);
    }
    if (cycles > MT_MAX_OF_A_KIND)
        fprintf(s->out, "That makes %d of %zu cycles.\n", MT_MAX_OF_A_KIND, cycles);
}

void mt_tell_deadlocks(mt_narrator *s)
{
    tell_mismatches(s);
    tell_cycles(s);
}
