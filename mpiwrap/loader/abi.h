/* Which binary interface an MPI library has. A wrong adapter would corrupt the job, so whatever is
 * not positively known has none. */
#ifndef MT_LOADER_ABI_H
#define MT_LOADER_ABI_H

#include "loader/module.h"

typedef struct {
    const char *adapter; /* the file */
    const char *title, *compiler;
} mt_abi;

/* NULL if it is unknown. `release` gets the start of what the library calls itself. This calls MPI,
 * as the standard allows before MPI_Init; for one thread at a time. */
const mt_abi *mt_abi_identify(const mt_module *mpi, const char **release);

#endif
