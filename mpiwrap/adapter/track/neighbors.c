#include "adapter/track/neighbors.h"

#include <stdlib.h>

/* The room after the ranks takes the weights, which MPI may insist on giving. */
static mt_neighbors *make(int sources, int destinations)
{
    mt_neighbors *made = calloc(1, sizeof *made + 2 * sizeof(int) * (sources + destinations + 1));
    if (made) {
        made->sources = (mt_neighbor_list){.count = sources, .ranks = made->ranks};
        made->destinations =
            (mt_neighbor_list){.count = destinations, .ranks = made->ranks + sources};
    }
    return made;
}

static mt_neighbors *symmetric(int count)
{
    mt_neighbors *made = make(count, 0);
    if (made)
        made->destinations = made->sources;
    return made;
}

static mt_neighbors *of_grid(MPI_Comm comm)
{
    int dimensions = 0;
    PMPI_Cartdim_get(comm, &dimensions);
    mt_neighbors *made = symmetric(2 * dimensions);
    for (int i = 0; made && i < dimensions; i++)
        PMPI_Cart_shift(comm, i, 1, &made->ranks[2 * i], &made->ranks[2 * i + 1]);
    return made;
}

static mt_neighbors *of_graph(MPI_Comm comm, int own_rank)
{
    int count = 0;
    PMPI_Graph_neighbors_count(comm, own_rank, &count);
    mt_neighbors *made = symmetric(count);
    if (made)
        PMPI_Graph_neighbors(comm, own_rank, count, made->ranks);
    return made;
}

static mt_neighbors *of_distributed_graph(MPI_Comm comm)
{
    int in = 0, out = 0, weighted;
    PMPI_Dist_graph_neighbors_count(comm, &in, &out, &weighted);
    mt_neighbors *made = make(in, out);
    if (made) {
        int *weights = made->ranks + in + out;
        PMPI_Dist_graph_neighbors(comm, in, made->ranks, weights, out, made->ranks + in,
                                  weights + in);
    }
    return made;
}

static void count_present(mt_neighbor_list *list)
{
    for (int i = 0; i < list->count; i++)
        list->present += list->ranks[i] != MPI_PROC_NULL;
}

mt_neighbors *mt_neighbors_of(MPI_Comm comm, int own_rank)
{
    int topology = MPI_UNDEFINED;
    PMPI_Topo_test(comm, &topology);
    mt_neighbors *made = topology == MPI_CART         ? of_grid(comm)
                         : topology == MPI_GRAPH      ? of_graph(comm, own_rank)
                         : topology == MPI_DIST_GRAPH ? of_distributed_graph(comm)
                                                      : NULL;
    if (made) {
        count_present(&made->sources);
        count_present(&made->destinations);
    }
    return made;
}
