/* Finds the MPI library that belongs to a launcher. */
#ifndef MT_CLI_MERGE_MPI_LIBRARY_H
#define MT_CLI_MERGE_MPI_LIBRARY_H

#include "base/error.h"
#include "base/launcher.h"
#include "cli/merge/mpi_transport.h"

/* Loads it, and the transport for its ABI, for good. */
mt_status mt_mpi_library_load(const mt_launcher *launcher, const mt_mpi_module **module);

#endif
