#include "status/graph.h"

#include <inttypes.h>
#include <string.h>

#include "status/evidence.h"

enum { SETTLED_NS = 100000000, LONG_NS = 1000000000 };

/* The files of a running job are read one after another. Only calls that began before the first was
 * read are known to have been under way together. */
static int64_t shared_ns(const mt_snapshot *snapshot, const mt_snapshot_thread *thread)
{
    const mt_snapshot_rank *rank = &snapshot->ranks.rows[thread->rank];
    return thread->duration_ns - (rank->state == MT_RANK_ALIVE ? rank->read_after_ns : 0);
}

/* Whether a call has lasted long enough to be called waiting. */
static bool is_settled(const mt_snapshot *snapshot, const mt_snapshot_thread *thread)
{
    return thread->is_in_mpi && (snapshot->ranks.rows[thread->rank].state != MT_RANK_ALIVE ||
                                 shared_ns(snapshot, thread) >= SETTLED_NS);
}

static bool is_finalizing(const mt_snapshot *snapshot, int32_t rank)
{
    MT_EACH_THREAD (thread, snapshot, rank)
        if (thread->is_in_mpi &&
            !strcmp(mt_snapshot_function(snapshot, thread->site), "MPI_Finalize"))
            return true;
    return false;
}

/* A member's rank, or MT_SNAPSHOT_NONE if a file's range leaves the world. */
static int32_t member_at(const mt_snapshot *snapshot, const mt_range_row *range, int32_t index)
{
    int64_t rank = range->first + (int64_t)index * range->stride;
    return rank >= 0 && (size_t)rank < snapshot->ranks.count ? (int32_t)rank : MT_SNAPSHOT_NONE;
}

static int32_t member_count(const mt_snapshot *snapshot, const mt_range_row *range)
{
    return MIN(range->count, (int32_t)snapshot->ranks.count);
}

#define MT_EACH_MEMBER(rank, snapshot, comm)                                                       \
    MT_SLICE (range, &(snapshot)->members, (snapshot)->comms.rows[comm].first_range,               \
              (snapshot)->comms.rows[comm].ranges)                                                 \
        for (int32_t place = 0, (rank); place < member_count(snapshot, range) &&                   \
                                        ((rank) = member_at(snapshot, range, place)) >= 0;         \
             place++)

/* Whether a rank has entered the collective; `own` gets its call, unless it has gone further. */
static bool has_entered(const mt_snapshot *snapshot, int32_t rank, const mt_snapshot_op *op,
                        mt_snapshot_op *own)
{
    const mt_snapshot_rank *row = &snapshot->ranks.rows[rank];
    bool entered = false;
    *own = (mt_snapshot_op){.site = MT_SNAPSHOT_NONE, .peer = MT_PEER_NONE};
    MT_SLICE (step, &snapshot->steps, row->first_step, row->steps) {
        entered |= step->comm == op->comm && step->sequence >= op->sequence;
        if (step->comm == op->comm && step->sequence == op->sequence)
            own->site = step->site;
    }
    MT_EACH_THREAD (thread, snapshot, rank)
        MT_EACH_OP (other, snapshot, thread) {
            if (!mt_op_is_collective(other->kind) || other->comm != op->comm)
                continue;
            entered |= other->sequence >= op->sequence;
            if (other->sequence == op->sequence)
                *own = *other;
        }
    return entered;
}

/* MPI_Bcast_c matches MPI_Bcast, and MPI_Start does not say what it started. */
static bool can_match(const char *a, const char *b)
{
    size_t same = 0;
    while (a[same] && a[same] == b[same])
        same++;
    const char *rest = a[same] ? a + same : b + same;
    return strstr(a, "MPI_Start") || strstr(b, "MPI_Start") ||
           (!(a[same] && b[same]) && (!*rest || !strcmp(rest, "_c")));
}

static void add_variant(const mt_snapshot *snapshot, mt_attendance *all, int32_t rank,
                        const mt_snapshot_op *own)
{
    size_t i = 0;
    for (; i < all->variant_count; i++) {
        int32_t root = all->variants[i].root;
        if (can_match(mt_snapshot_function(snapshot, all->variants[i].site),
                      mt_snapshot_function(snapshot, own->site)) &&
            (root < 0 || own->peer < 0 || root == own->peer))
            break;
    }
    if (i == MT_MAX_VARIANTS)
        return;
    if (i == all->variant_count) {
        all->variants[all->variant_count++].site = own->site;
        all->variants[i].root = MT_PEER_NONE;
    }
    all->variants[i].root = MAX(all->variants[i].root, own->peer);
    mt_rank_list_add(&all->variants[i].ranks, rank);
}

void mt_graph_attendance(const mt_snapshot *snapshot, const mt_snapshot_op *op,
                         mt_attendance *attendance)
{
    *attendance = (mt_attendance){0};
    MT_EACH_MEMBER (rank, snapshot, op->comm) {
        mt_snapshot_op own;
        if (!has_entered(snapshot, rank, op, &own))
            mt_rank_list_add(&attendance->missing, rank);
        else if (own.site != MT_SNAPSHOT_NONE)
            add_variant(snapshot, attendance, rank, &own);
    }
}

static mt_status link_to(mt_graph *graph, size_t from, size_t to, const mt_snapshot_op *op)
{
    mt_vertex *vertices = graph->vertices.rows;
    MT_TRY(MT_APPEND(&graph->edges, from, to, vertices[from].first_out, vertices[to].first_in, op));
    vertices[from].first_out = vertices[to].first_in = graph->edges.count - 1;
    vertices[from].needs++;
    return MT_OK;
}

static void need_only_one(mt_graph *graph, size_t vertex)
{
    graph->vertices.rows[vertex].needs = MIN(graph->vertices.rows[vertex].needs, 1);
}

static mt_status link_collective(mt_graph *graph, size_t vertex, const mt_snapshot_op *op)
{
    const mt_snapshot *snapshot = graph->snapshot;
    mt_attendance attendance;
    mt_snapshot_op own;
    mt_graph_attendance(snapshot, op, &attendance);
    graph->vertices.rows[vertex].is_final = attendance.variant_count > 1;
    /* Without its root a broadcast cannot begin, and the others may rightly be elsewhere. */
    if (op->kind == MT_OP_ONE_TO_ALL && op->peer >= 0 && !has_entered(snapshot, op->peer, op, &own))
        return link_to(graph, vertex, op->peer, NULL);
    MT_EACH_MEMBER (rank, snapshot, op->comm)
        if (!has_entered(snapshot, rank, op, &own))
            MT_TRY(link_to(graph, vertex, rank, NULL));
    if (op->kind == MT_OP_NEIGHBOR) /* which of them are neighbours is not recorded */
        need_only_one(graph, vertex);
    return MT_OK;
}

static mt_status link_anyone(mt_graph *graph, size_t vertex, const mt_snapshot_op *op)
{
    MT_EACH_MEMBER (rank, graph->snapshot, op->comm)
        MT_TRY(link_to(graph, vertex, rank, NULL));
    need_only_one(graph, vertex);
    return MT_OK;
}

/* The vertex of a collective or of a wildcard, which all who wait on it share. */
static mt_status find_shared(mt_graph *graph, const mt_snapshot_thread *thread,
                             const mt_snapshot_op *op, size_t *vertex)
{
    bool is_collective = mt_op_is_collective(op->kind);
    size_t row;
    MT_TRY(mt_index_find(&graph->index, &row, "%d %d %" PRId64, op->comm, is_collective,
                         is_collective ? op->sequence : 0));
    if (row < graph->shared.count) {
        *vertex = graph->shared.rows[row];
        return MT_OK;
    }
    *vertex = graph->vertices.count;
    MT_TRY(MT_APPEND(&graph->shared, *vertex));
    MT_TRY(MT_APPEND(&graph->vertices,
                     .kind = is_collective ? MT_VERTEX_COLLECTIVE : MT_VERTEX_ANYONE,
                     .thread = thread, .op = op));
    return is_collective ? link_collective(graph, *vertex, op) : link_anyone(graph, *vertex, op);
}

static bool is_message(const mt_snapshot_op *op)
{
    return op->kind == MT_OP_SEND || op->kind == MT_OP_RECEIVE || op->kind == MT_OP_PROBE;
}

static mt_status link_ops(mt_graph *graph, size_t vertex, mt_message_state wanted)
{
    const mt_snapshot *snapshot = graph->snapshot;
    const mt_snapshot_thread *thread = graph->vertices.rows[vertex].thread;
    MT_EACH_OP (op, snapshot, thread) {
        bool is_shared =
            mt_op_is_collective(op->kind) || (is_message(op) && op->peer == MT_PEER_ANY);
        size_t target = op->peer;
        if (is_shared && op->comm != MT_SNAPSHOT_NONE && wanted == MT_MESSAGE_OWED)
            MT_TRY(find_shared(graph, thread, op, &target));
        else if (!is_message(op) || op->peer < 0 ||
                 mt_evidence_weigh(snapshot, thread->rank, op) != wanted)
            continue;
        MT_TRY(link_to(graph, vertex, target, op));
    }
    return MT_OK;
}

static mt_status link_thread(mt_graph *graph, const mt_snapshot_thread *thread)
{
    const char *function = mt_snapshot_function(graph->snapshot, thread->site);
    bool needs_one = strstr(function, "any") || strstr(function, "some");
    size_t vertex = graph->vertices.count;
    MT_TRY(MT_APPEND(&graph->vertices, .kind = MT_VERTEX_THREAD, .thread = thread));
    MT_TRY(link_to(graph, thread->rank, vertex, NULL));
    if (!is_settled(graph->snapshot, thread))
        return MT_OK;
    MT_TRY(link_ops(graph, vertex, MT_MESSAGE_OWED));
    bool is_unexplained = !graph->vertices.rows[vertex].needs && !thread->unlisted_ops &&
                          shared_ns(graph->snapshot, thread) >= LONG_NS;
    if (is_unexplained || (needs_one && graph->vertices.rows[vertex].needs))
        MT_TRY(link_ops(graph, vertex, MT_MESSAGE_LIKELY));
    graph->vertices.rows[vertex].is_guess = is_unexplained;
    if (needs_one)
        need_only_one(graph, vertex);
    if (needs_one && thread->unlisted_ops) /* one of those may end the wait */
        graph->vertices.rows[vertex].needs = 0;
    return MT_OK;
}

/* A thread that listens for any sender beside one that works is a server, and holds nobody up. */
static bool is_listener(const mt_snapshot *snapshot, const mt_snapshot_thread *thread)
{
    const mt_snapshot_rank *rank = &snapshot->ranks.rows[thread->rank];
    bool has_worker = !snapshot->threads.rows[rank->first_thread + rank->threads - 1].is_in_mpi;
    bool names_a_peer = false;
    MT_EACH_OP (op, snapshot, thread)
        names_a_peer |= op->peer != MT_PEER_ANY;
    return has_worker && thread->ops && !names_a_peer;
}

static bool has_waited_long(const mt_snapshot *snapshot, int32_t rank)
{
    MT_EACH_THREAD (thread, snapshot, rank)
        if (thread->is_in_mpi && thread->duration_ns >= LONG_NS)
            return true;
    return false;
}

static mt_status link_ranks(mt_graph *graph)
{
    const mt_snapshot *snapshot = graph->snapshot;
    for (int32_t i = 0; (size_t)i < snapshot->ranks.count; i++) {
        const mt_snapshot_rank *rank = &snapshot->ranks.rows[i];
        mt_vertex *vertex = &graph->vertices.rows[i];
        vertex->has_died = mt_ended_by_itself(&graph->first_end, rank);
        /* A rank that hung before it died is still a link of that hang. */
        vertex->is_final = rank->state == MT_RANK_FINALIZED || rank->state == MT_RANK_ABORTED ||
                           is_finalizing(snapshot, i) ||
                           (vertex->has_died && !has_waited_long(snapshot, i));
        if (vertex->is_final)
            continue;
        MT_EACH_THREAD (thread, snapshot, i)
            if (thread->is_in_mpi && !is_listener(snapshot, thread))
                MT_TRY(link_thread(graph, thread));
        need_only_one(graph, i);
    }
    return MT_OK;
}

static mt_status set_free(mt_graph *graph)
{
    mt_vertex *vertices = graph->vertices.rows;
    size_t *queue = calloc(graph->vertices.count + 1, sizeof *queue), count = 0;
    if (!queue)
        return mt_fail_memory();
    for (size_t i = 0; i < graph->vertices.count; i++)
        if (!vertices[i].needs && !vertices[i].is_final)
            queue[count++] = i;
    for (size_t next = 0; next < count; next++) {
        vertices[queue[next]].is_free = true;
        for (size_t e = vertices[queue[next]].first_in; e; e = graph->edges.rows[e].next_in) {
            mt_vertex *waiter = &vertices[graph->edges.rows[e].from];
            if (waiter->needs && !--waiter->needs && !waiter->is_final)
                queue[count++] = graph->edges.rows[e].from;
        }
    }
    free(queue);
    return MT_OK;
}

mt_status mt_graph_build(const mt_snapshot *snapshot, mt_graph *graph)
{
    *graph = (mt_graph){.snapshot = snapshot, .first_end = mt_first_end_find(snapshot)};
    if (!mt_array_at(&graph->vertices, snapshot->ranks.count - 1) || !mt_array_push(&graph->edges))
        return mt_fail_memory();
    MT_TRY(link_ranks(graph));
    return set_free(graph);
}

void mt_graph_free(mt_graph *graph)
{
    free(graph->vertices.rows);
    free(graph->edges.rows);
    free(graph->shared.rows);
    mt_index_free(&graph->index);
}
