/* For processors that have no MPI here: a stand-in for MPI (-DLIBRARY), an adapter for it that adds
 * 1000 to a result (-DADAPTER), and a program that prints what comes back. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define TEN(type) type a, type b, type c, type d, type e, type f, type g, type h, type i, type j

int MPI_Init(void);
int MPI_Send(TEN(int));

#if defined LIBRARY

int PMPI_Init(void)
{
    return 0;
}

int PMPI_Send(TEN(int))
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j;
}

int PMPI_Get_library_version(char *text, int *length)
{
    *length = (int)strlen(strcpy(text, "MPICH"));
    return 0;
}

int MPI_Init(void) __attribute__((alias("PMPI_Init")));
int MPI_Send(TEN(int)) __attribute__((alias("PMPI_Send")));
int PMPI_Get_version(void) __attribute__((alias("PMPI_Init")));

#elif defined ADAPTER

#include "loader/adapter_api.h"

int PMPI_Send(TEN(int)) __attribute__((weak));

static int wrap_send(TEN(int))
{
    Dl_info caller;
    dladdr(__builtin_return_address(0), &caller);
    printf("from %s: ", basename(caller.dli_fname));
    return 1000 + PMPI_Send(TEN());
}

static void start(const mt_loader *loader)
{
    (void)loader;
}

static void *serve(const mt_entry *entry)
{
    return strcmp(entry->name, "MPI_Send") ? entry->target : (void *)wrap_send;
}

const mt_adapter_api mt_adapter = {start, serve};

#else

int main(void)
{
    int (*found)(TEN(int)) = (int (*)(TEN(int)))dlsym(RTLD_DEFAULT, "MPI_Send");
    printf("%d\n", MPI_Send(1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
    MPI_Init();
    for (int i = 0; i < 2; i++)
        printf("%d\n", MPI_Send(1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
    printf("%d\n", found(1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
    return dlsym(RTLD_NEXT, "puts") != dlsym(RTLD_DEFAULT, "puts");
}

#endif
