/* Three ranks call every collective, in every form that the library has. Whatever the standard says
 * is ignored is invalid here. */
#include "common.h"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#define PERSISTENT(name) MPIX_##name##_init
#else
#define PERSISTENT(name) MPI_##name##_init
#endif

#define NO_ARRAY ((void *)8)
#define NO_TYPE MPI_DATATYPE_NULL

#define EVERY_FORM(name, nonblocking_name, ...)                                                    \
    do {                                                                                           \
        MPI_Request request;                                                                       \
        MPI_##name(__VA_ARGS__);                                                                   \
        MPI_##nonblocking_name(__VA_ARGS__, &request);                                             \
        MPI_Wait(&request, MPI_STATUS_IGNORE);                                                     \
        PERSISTENT(name)(__VA_ARGS__, MPI_INFO_NULL, &request);                                    \
        start_twice(&request);                                                                     \
    } while (0)

enum { ROOT = 1 };

static const int counts[] = {1, 2, 3, 4}, offsets[] = {0, 16, 32, 48};
static const MPI_Aint addresses[] = {0, 64, 128, 192};

static void start_twice(MPI_Request *request)
{
    for (int i = 0; i < 2; i++) {
        MPI_Start(request);
        MPI_Wait(request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(request);
}

static void rooted(MPI_Comm comm)
{
    int is_root = rank == ROOT;
    const int *root_counts = is_root ? counts : NO_ARRAY, *at = is_root ? offsets : NO_ARRAY;
    MPI_Datatype root_type = is_root ? MPI_INT : NO_TYPE, leaf_type = is_root ? NO_TYPE : MPI_INT;
    void *from = is_root ? MPI_IN_PLACE : out, *to = is_root ? MPI_IN_PLACE : in;
    EVERY_FORM(Bcast, Ibcast, in, 5, MPI_INT16_T, ROOT, comm);
    EVERY_FORM(Reduce, Ireduce, from, in, 3, MPI_DOUBLE, MPI_SUM, ROOT, comm);
    EVERY_FORM(Gather, Igather, from, is_root ? 99 : 2, leaf_type, in, 2, root_type, ROOT, comm);
    EVERY_FORM(Gatherv, Igatherv, from, rank + 1, leaf_type, in, root_counts, at, root_type, ROOT,
               comm);
    EVERY_FORM(Scatter, Iscatter, out, 2, root_type, to, is_root ? 99 : 2, leaf_type, ROOT, comm);
    EVERY_FORM(Scatterv, Iscatterv, out, root_counts, at, root_type, in, rank + 1, MPI_INT, ROOT,
               comm);
}

static void among_all(MPI_Comm comm)
{
    const int own[] = {rank + 1, rank + 1, rank + 1}, ones[] = {1, 1, 1};
    const MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_DOUBLE};
    const MPI_Datatype own_types[] = {types[rank], types[rank], types[rank]};
    EVERY_FORM(Barrier, Ibarrier, comm);
    EVERY_FORM(Allgather, Iallgather, MPI_IN_PLACE, 99, NO_TYPE, in, 2, MPI_INT, comm);
    EVERY_FORM(Allgatherv, Iallgatherv, MPI_IN_PLACE, 99, NO_TYPE, in, counts, offsets, MPI_INT,
               comm);
    EVERY_FORM(Alltoall, Ialltoall, MPI_IN_PLACE, 99, NO_TYPE, in, 2, MPI_INT, comm);
    EVERY_FORM(Alltoallv, Ialltoallv, out, counts, offsets, MPI_INT, in, own, offsets, MPI_INT,
               comm);
    EVERY_FORM(Alltoallw, Ialltoallw, out, ones, offsets, types, in, ones, offsets, own_types,
               comm);
    EVERY_FORM(Allreduce, Iallreduce, MPI_IN_PLACE, in, 4, MPI_INT, MPI_SUM, comm);
    EVERY_FORM(Scan, Iscan, out, in, 4, MPI_INT, MPI_SUM, comm);
    EVERY_FORM(Exscan, Iexscan, out, in, 4, MPI_INT, MPI_SUM, comm);
    EVERY_FORM(Reduce_scatter, Ireduce_scatter, out, in, counts, MPI_INT, MPI_SUM, comm);
    EVERY_FORM(Reduce_scatter_block, Ireduce_scatter_block, out, in, 2, MPI_INT, MPI_SUM, comm);
}

/* A line with open ends: one int goes down, and two go up. */
static void among_neighbors(MPI_Comm line)
{
    const int sent[] = {1, 2}, received[] = {2, 1}, theirs[] = {rank, rank + 2};
    const MPI_Datatype types[] = {MPI_SHORT, MPI_SHORT};
    EVERY_FORM(Neighbor_allgather, Ineighbor_allgather, out, 2, MPI_INT, in, 2, MPI_INT, line);
    EVERY_FORM(Neighbor_allgatherv, Ineighbor_allgatherv, out, rank + 1, MPI_INT, in, theirs,
               offsets, MPI_INT, line);
    EVERY_FORM(Neighbor_alltoall, Ineighbor_alltoall, out, 3, MPI_INT, in, 3, MPI_INT, line);
    EVERY_FORM(Neighbor_alltoallv, Ineighbor_alltoallv, out, sent, offsets, MPI_INT, in, received,
               offsets, MPI_INT, line);
    EVERY_FORM(Neighbor_alltoallw, Ineighbor_alltoallw, out, sent, addresses, types, in, received,
               addresses, types, line);
}

/* Rank 0 points to both others. */
static void in_a_star(void)
{
    MPI_Comm star;
    MPI_Dist_graph_create_adjacent(WORLD, rank > 0, (int[]){0}, counts, rank ? 0 : 2, (int[]){1, 2},
                                   counts, MPI_INFO_NULL, 0, &star);
    MPI_Comm_set_name(star, "star");
    MPI_Neighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, star);
}

/* A path 0 - 1 - 2 among ranks that are world ranks 1, 2 and 0. */
static void on_a_path(void)
{
    MPI_Comm turned, path;
    MPI_Comm_split(WORLD, 0, (rank + 2) % 3, &turned);
    MPI_Graph_create(turned, 3, (int[]){1, 3, 4}, (int[]){1, 0, 2, 1}, 0, &path);
    MPI_Comm_set_name(path, "path");
    MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, path);
}

/* Ranks 0 and 1 face rank 2. */
static void between_groups(void)
{
    MPI_Comm side, inter;
    MPI_Comm_split(WORLD, rank == 2, rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 2 ? 0 : 2, 0, &inter);
    MPI_Comm_set_name(inter, "inter");
    int root = rank == 2 ? ROOT : rank == ROOT ? MPI_ROOT : MPI_PROC_NULL;
    MPI_Bcast(in, 5, MPI_INT, root, inter);
    MPI_Reduce(out, in, 3, MPI_INT, MPI_SUM, root, inter);
    MPI_Gatherv(out, rank == 2 ? 1 : 99, rank == 2 ? MPI_INT : NO_TYPE, in,
                rank == ROOT ? counts : NO_ARRAY, rank == ROOT ? offsets : NO_ARRAY,
                rank == ROOT ? MPI_INT : NO_TYPE, root, inter);
    MPI_Scatter(out, 2, MPI_INT, in, 2, MPI_INT, rank == 2 ? MPI_ROOT : 0, inter);
    MPI_Allgather(out, 1, MPI_INT, in, 1, MPI_INT, inter);
}

static void in_place_vectors(void)
{
    MPI_Comm comm;
    const int pairwise[] = {rank + 1, rank + 2, rank + 3};
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_name(comm, "in place");
    MPI_Alltoallv(MPI_IN_PLACE, NO_ARRAY, NO_ARRAY, NO_TYPE, in, pairwise, offsets, MPI_CHAR, comm);
    MPI_Alltoallw(MPI_IN_PLACE, NO_ARRAY, NO_ARRAY, NO_ARRAY, in, pairwise, offsets,
                  (MPI_Datatype[]){MPI_SHORT, MPI_SHORT, MPI_SHORT}, comm);
}

int main(void)
{
    MPI_Comm line;
    start(MPI_THREAD_SINGLE);
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
    MPI_Comm_set_name(line, "line");
    rooted(line);
    among_all(line);
    among_neighbors(line);
    in_a_star();
    on_a_path();
    between_groups();
    in_place_vectors();
    return MPI_Finalize();
}
