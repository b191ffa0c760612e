/* Who waits for whom, and who can still get on.
 *
 * A rank needs any one of its threads; a thread needs all that its call waits on, or any one for
 * MPI_Waitany and its kin; a collective needs all who are missing from it. A collective is one
 * vertex, so the graph grows with the ranks and not with their square. */
#ifndef MT_STATUS_GRAPH_H
#define MT_STATUS_GRAPH_H

#include "model/rank_list.h"
#include "status/first_end.h"

typedef enum {
    MT_VERTEX_RANK, /* the first vertices are the ranks, in order */
    MT_VERTEX_THREAD,
    MT_VERTEX_COLLECTIVE,
    MT_VERTEX_ANYONE, /* any member of a communicator */
} mt_vertex_kind;

/* Lists of edges end with 0, which is no edge. */
typedef struct {
    mt_vertex_kind kind;
    const mt_snapshot_thread *thread; /* the one that waits; for a collective, the first such */
    const mt_snapshot_op *op;         /* of a collective */
    size_t first_out, first_in;
    size_t needs;  /* how many more of its targets must get on before it can */
    bool is_free;  /* it can get on, now or after others have */
    bool is_final; /* it never will, whatever others do */
    bool has_died; /* a rank that ended by itself */
    bool is_guess; /* a thread whose messages all seem sent, but which goes on waiting */
    size_t mark;   /* for whoever walks the graph */
} mt_vertex;

typedef struct {
    size_t from, to, next_out, next_in;
    const mt_snapshot_op *op; /* of an edge from a thread */
} mt_edge;

typedef struct {
    const mt_snapshot *snapshot;
    mt_first_end first_end;
    MT_ARRAY(mt_vertex) vertices;
    MT_ARRAY(mt_edge) edges;
    MT_ARRAY(size_t) shared; /* the vertex of each key in `index` */
    mt_index *index;
} mt_graph;

mt_status mt_graph_build(const mt_snapshot *snapshot, mt_graph *graph);
void mt_graph_free(mt_graph *graph);

enum { MT_MAX_VARIANTS = 3 };

/* How the members of a communicator stand to one of its collectives. */
typedef struct {
    mt_rank_list missing;
    size_t variant_count; /* more than one: they are in different functions, or name different roots
                           */
    struct {
        int32_t site, root; /* the root is MT_PEER_NONE where there is none or it is not known */
        mt_rank_list ranks;
    } variants[MT_MAX_VARIANTS];
} mt_attendance;

void mt_graph_attendance(const mt_snapshot *snapshot, const mt_snapshot_op *op,
                         mt_attendance *attendance);

#endif
