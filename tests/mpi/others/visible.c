/* Prints which of some functions it can see, and whether weak reference and dlsym agree. If there
 * is an MPI it does so again after MPI_Init, and calls one of MPI 5 if it can. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *, char ***) __attribute__((weak));
int MPI_Finalize(void) __attribute__((weak));
int MPI_Initialized(int *) __attribute__((weak));
int MPI_Session_init(void) __attribute__((weak));
int MPI_Send_c(void) __attribute__((weak));
int MPI_Abi_get_version(int *, int *) __attribute__((weak));
void mpi_init_(int *) __attribute__((weak));

#define SHOW(function)                                                                             \
    printf("%s %d %d\n", #function, (function) != NULL,                                            \
           dlsym(RTLD_DEFAULT, #function) == (void *)(function))

static void show(void)
{
    SHOW(MPI_Init);
    SHOW(MPI_Initialized);
    SHOW(MPI_Session_init);
    SHOW(MPI_Send_c);
    SHOW(MPI_Abi_get_version);
    SHOW(mpi_init_);
}

int main(void)
{
    show();
    if (!MPI_Init)
        return 0;
    MPI_Init(NULL, NULL);
    show();
    int major = 0, minor = 0;
    if (MPI_Abi_get_version && MPI_Abi_get_version(&major, &minor) == 0)
        printf("ABI %d\n", major);
    return MPI_Finalize();
}
