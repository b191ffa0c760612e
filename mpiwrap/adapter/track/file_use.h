/* Tells the probes what MPI-IO does on each file. Call these once the real call has returned. With
 * `call` NULL nothing is counted, for the probes then see MPI's own system calls. */
#ifndef MT_ADAPTER_TRACK_FILE_USE_H
#define MT_ADAPTER_TRACK_FILE_USE_H

#include "runtime/probes/mpi_files.h"
#include "runtime/recorder.h"

#pragma GCC visibility push(hidden)

/* `file` is a MT_FILE_HANDLE. */
void mt_file_use_open(const mt_call *call, uint64_t file, const char *name);
void mt_file_use(const mt_call *call, uint64_t file, mt_mpi_file_use use);

/* An operation as it ended. */
void mt_file_use_op(const mt_call *call, uint64_t file, mt_op op);

#pragma GCC visibility pop

#endif
