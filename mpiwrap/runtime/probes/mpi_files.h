/* MPI-IO by path. `handle` stands for the MPI_File, and is not 0. These take no lock and keep
 * errno.
 */
#ifndef MT_RUNTIME_PROBES_MPI_FILES_H
#define MT_RUNTIME_PROBES_MPI_FILES_H

#include <stdint.h>

/* After a successful MPI_File_open, with the name that it was given. */
void mt_mpi_file_opened(uintptr_t handle, const char *name);
void mt_mpi_file_closed(uintptr_t handle);

typedef enum {
    MT_MPI_FILE_OPEN,
    MT_MPI_FILE_READ,
    MT_MPI_FILE_WRITE,
    MT_MPI_FILE_SYNC,
    MT_MPI_FILE_OTHER, /* it only took time, as MPI_File_set_view or a wait for a request does */
    MT_MPI_FILE_CLOSE,
} mt_mpi_file_use;

void mt_mpi_file_used(uintptr_t handle, mt_mpi_file_use use, int64_t bytes, uint64_t ticks);

#endif
