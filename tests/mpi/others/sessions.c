/* Two sessions, one after the other, with 3 and 4 barriers. With an argument a third is open
 * throughout. */
#include <mpi.h>

#ifdef MPI_SESSION_NULL

static void hold_session(int barriers)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    for (int i = 0; i < barriers; i++)
        MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}

int main(int argc, char **argv)
{
    MPI_Session outer;
    (void)argv;
    if (argc > 1)
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &outer);
    hold_session(3);
    hold_session(4);
    return argc > 1 ? MPI_Session_finalize(&outer) : 0;
}

#endif
