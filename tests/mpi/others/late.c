/* Starts MPI, and only then loads the plug-in (-DPLUGIN) that its argument names. */
#include <dlfcn.h>
#include <mpi.h>

#ifdef PLUGIN
__attribute__((constructor)) static void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}
#else
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (!dlopen(argv[1], RTLD_LAZY))
        return 1;
    return MPI_Finalize();
}
#endif
