/* With -DSTUB, a serial stand-in for MPI with handles of its own, as MUMPS has; with -DFOREIGN too,
 * a whole MPI of an unknown ABI. Else a user of it: a program, or a plug-in for host.c. */
#include <stdio.h>
#include <string.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Barrier(int comm);
int MPI_Finalize(void);

#ifdef STUB

int MPI_Init(int *argc, char ***argv)
{
    return argc || argv;
}

int MPI_Barrier(int comm)
{
    return comm + 1;
}

int MPI_Finalize(void)
{
    return 0;
}

#ifdef FOREIGN
int PMPI_Init(int *, char ***) __attribute__((alias("MPI_Init")));
int PMPI_Barrier(int) __attribute__((alias("MPI_Barrier")));
int PMPI_Get_version(void) __attribute__((alias("MPI_Finalize")));

int PMPI_Get_library_version(char *text, int *length)
{
    *length = (int)strlen(strcpy(text, "Trampoline 5, wrapping MPICH Version: 4"));
    return 0;
}
#endif

#else

void run(void)
{
    MPI_Init(NULL, NULL);
    dprintf(1, "stub %d\n", MPI_Barrier(41));
    MPI_Finalize();
}

int main(void)
{
    run();
    return 0;
}

#endif
