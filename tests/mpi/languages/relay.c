/* Two ranks. relay.F90 makes the same calls from Fortran. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(int holds, const char *what)
{
    if (!holds) {
        printf("wrong: %s\n", what);
        exit(1);
    }
}

static void pass_strings(MPI_Comm comm)
{
    char text[MPI_MAX_OBJECT_NAME];
    int length, found;
    MPI_Info info;
    MPI_Comm_set_name(comm, "solver");
    MPI_Comm_get_name(comm, text, &length);
    check(!strcmp(text, "solver"), "name");
    MPI_Info_create(&info);
    MPI_Info_set(info, "colour", "deep red");
    MPI_Info_get(info, "colour", 20, text, &found);
    check(found && !strcmp(text, "deep red"), "info");
    MPI_Info_free(&info);
}

static void pass_messages(MPI_Comm comm, int rank)
{
    int cells[10] = {0}, out[3] = {rank, rank, rank}, in[3], other = 1 - rank;
    double mine[2] = {rank, rank}, theirs[2];
    MPI_Request requests[2];
    MPI_Status status;
    if (rank == 0)
        MPI_Send(cells, 10, MPI_INT, 1, 7, comm);
    else
        MPI_Recv(cells, 10, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 3, MPI_INT, MPI_ANY_SOURCE, 8, comm, &requests[0]);
    MPI_Isend(out, 3, MPI_INT, other, 8, comm, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Sendrecv(mine, 2, MPI_DOUBLE, other, 9, theirs, 2, MPI_DOUBLE, other, 9, comm, &status);
    check(in[2] == other && theirs[1] == other, "exchange");
}

static void gather(MPI_Comm comm, int rank)
{
    int sum = rank + 1, out[2] = {5, 6}, all[3], counts[2] = {1, 2}, offsets[2] = {0, 1};
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
    check(sum == 3, "in place");
    MPI_Gatherv(out, rank + 1, MPI_INT, all, counts, offsets, MPI_INT, 0, comm);
}

int main(void)
{
    int rank, size, found, *largest_tag;
    MPI_Comm comm;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, &largest_tag, &found);
    check(MPI_Wtick() > 0, "tick");
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    pass_strings(comm);
    MPI_Pcontrol(0);
    MPI_Barrier(comm);
    MPI_Pcontrol(1);
    pass_messages(comm, rank);
    gather(comm, rank);
    MPI_Comm_free(&comm);
    MPI_Finalize();
    if (rank == 0)
        fputs("right\n", stdout);
    return 0;
}
