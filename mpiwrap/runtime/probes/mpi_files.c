#include "runtime/probes/mpi_files.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/probes/files.h"
#include "runtime/state.h"

enum { MOST_OPEN = 4096 };

static struct open_file {
    _Atomic uintptr_t handle; /* 0 while it is free */
    mt_file *_Atomic file;
} open_files[MOST_OPEN];
static _Atomic size_t open_end;

/* ROMIO takes the name of a file system before a colon, as in "lustre:/scratch/out". */
static mt_file *file_named(const char *name)
{
    char path[PATH_MAX + 3];
    const char *colon = strchr(name, ':');
    if (!realpath(name, path) && !(colon && realpath(colon + 1, path)))
        *stpncpy(path, name, PATH_MAX) = '\0';
    return mt_file_named(path);
}

void mt_mpi_file_opened(uintptr_t handle, const char *name)
{
    int saved_errno = errno;
    mt_file *file = file_named(name);
    errno = saved_errno;
    for (size_t i = 0; i < MOST_OPEN; i++)
        if (open_files[i].handle == handle ||
            atomic_compare_exchange_strong(&open_files[i].handle, &(uintptr_t){0}, handle)) {
            open_files[i].file = file;
            for (size_t end = open_end; end <= i;)
                atomic_compare_exchange_weak(&open_end, &end, i + 1);
            return;
        }
}

static void count(mt_file *file, mt_mpi_file_use use, uint64_t bytes, uint64_t ticks)
{
    mt_file_add_time(file, mt_now() - ticks, ticks);
    file->mpi_ticks += ticks;
    if (use == MT_MPI_FILE_OPEN) {
        file->opens++;
    } else if (use == MT_MPI_FILE_READ) {
        file->reads++;
        file->bytes_read += bytes;
    } else if (use == MT_MPI_FILE_WRITE) {
        file->writes++;
        file->bytes_written += bytes;
    } else if (use == MT_MPI_FILE_SYNC) {
        file->syncs++;
    }
}

static struct open_file *find(uintptr_t handle)
{
    for (struct open_file *open = open_files, *end = open + open_end; handle && open < end; open++)
        if (open->handle == handle)
            return open;
    return NULL;
}

void mt_mpi_file_used(uintptr_t handle, mt_mpi_file_use use, int64_t bytes, uint64_t ticks)
{
    const struct open_file *open = find(handle);
    mt_file *file = open ? open->file : NULL;
    if (file && !mt_state_is_paused())
        count(file, use, bytes > 0 ? (uint64_t)bytes : 0, ticks);
}

void mt_mpi_file_closed(uintptr_t handle)
{
    struct open_file *open = find(handle);
    if (open)
        open->handle = 0;
}
