/* late_session FILE: every rank but the first opens its session only when FILE is there. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef MPI_SESSION_NULL

int main(int argc, char **argv)
{
    const char *rank = getenv("PMI_RANK");
    if (argc < 2 || !rank)
        return 2;
    if (strcmp(rank, "0") != 0)
        while (access(argv[1], F_OK) != 0)
            usleep(10000);
    MPI_Session session;
    MPI_Group group;
    MPI_Comm all;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
    MPI_Barrier(all);
    MPI_Comm_free(&all);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
    return 0;
}

#endif
