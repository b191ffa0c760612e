/* plugins FIRST SECOND: loads, calls and unloads two plug-ins (-DPLUGIN=name) in turn, many times,
 * and prints whether they came to the same address. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#ifdef PLUGIN
void PLUGIN(int barriers);

void PLUGIN(int barriers)
{
    for (int i = 0; i < barriers; i++)
        MPI_Barrier(MPI_COMM_WORLD);
}
#else
static void *run(const char *path, const char *name, int barriers)
{
    void *plugin = dlopen(path, RTLD_NOW), *entry = dlsym(plugin, name);
    ((void (*)(int))entry)(barriers);
    dlclose(plugin);
    return entry;
}

int main(int argc, char **argv)
{
    int same = 0;
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < 20; i++)
        same |= run(argv[1], "first", 3) == run(argv[2], "other", 5);
    printf("%d\n", same);
    return MPI_Finalize();
}
#endif
