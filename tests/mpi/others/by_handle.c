/* by_handle LIBRARY: as Julia and ctypes do, looks up MPI's functions in a private handle, all
 * before MPI starts, and makes 7 barriers. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#define FIND(function) ((__typeof__(function) *)dlsym(library, #function))

int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_LAZY | RTLD_DEEPBIND);
    int (*init)(int *, char ***) = FIND(MPI_Init);
    int (*barrier)(MPI_Comm) = FIND(MPI_Barrier);
    int (*finalize)(void) = FIND(MPI_Finalize);
#ifdef OPEN_MPI
    MPI_Comm world = dlsym(library, "ompi_mpi_comm_world");
#else
    MPI_Comm world = MPI_COMM_WORLD;
#endif
    if (dlerror() || dlsym(library, "MPI_Nothing") || !dlerror() || dlsym(RTLD_DEFAULT, "MPI_Init"))
        return 1;
    init(&argc, &argv);
    for (int i = 0; i < 7; i++)
        barrier(world);
    return finalize();
}
