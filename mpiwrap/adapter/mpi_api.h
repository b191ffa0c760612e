/* The MPI library's declarations, with its extensions and the functions that the standard has
 * removed but old binaries still call. The generator reads the same. */
#ifndef MT_ADAPTER_MPI_API_H
#define MT_ADAPTER_MPI_API_H

#define OMPI_OMIT_MPI1_COMPAT_DECLS 0
#define OMPI_WANT_MPI_INTERFACE_WARNING 0

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>

#include "adapter/open_mpi_family.h"
#endif

/* Passes the application's call on: MT_NEXT(MPI_Wait)(request, status). A question of our own goes
 * straight to the library, as PMPI_Comm_rank(comm, &rank). */
#define MT_NEXT(function)                                                                          \
    __extension__({                                                                                \
        extern void *mt_next_##function __attribute__((visibility("hidden")));                     \
        (__typeof__(&P##function))mt_next_##function;                                              \
    })

#endif
