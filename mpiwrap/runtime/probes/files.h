/* The rank's files by path, and what each descriptor refers to. Nothing here locks or allocates,
 * so signal handlers may call it; but errno is not kept. */
#ifndef MT_RUNTIME_PROBES_FILES_H
#define MT_RUNTIME_PROBES_FILES_H

#include <stdatomic.h>

#include "trace/spool/record.h"

/* Later files are summed by folder, and later folders in one row. */
enum { MT_MOST_FILES = 1000, MT_MOST_FOLDERS = 200, MT_FILE_PATH_BYTES = 256 << 10 };

typedef struct {
    const char *_Atomic path;
    _Atomic uint64_t opens, reads, writes, syncs, bytes_read, bytes_written, ticks, mpi_ticks;
    _Atomic uint64_t first_use, last_use; /* the first is 0 until a call after its latest record */
} mt_file;

enum { MT_MOST_FILE_ROWS = 1 + MT_MOST_FILES + MT_MOST_FOLDERS };

static inline void mt_file_note_use(mt_file *file, uint64_t start, uint64_t ticks)
{
    if (!file->first_use)
        file->first_use = start;
    if (file->last_use < start + ticks)
        atomic_store_explicit(&file->last_use, start + ticks, memory_order_relaxed);
}

static inline void mt_file_add_time(mt_file *file, uint64_t start, uint64_t ticks)
{
    mt_file_note_use(file, start, ticks);
    file->ticks += ticks;
}

static inline mt_file_counts mt_file_counts_of(const mt_file *file)
{
    return (mt_file_counts){file->opens,      file->reads,         file->writes, file->syncs,
                            file->bytes_read, file->bytes_written, file->ticks,  file->mpi_ticks};
}

/* The row that counts for this absolute path, which is overwritten. It has room for two more bytes.
 */
mt_file *mt_file_named(char *path);

/* NULL for a socket, a pipe without a name, or a file of the kernel's. */
mt_file *mt_file_of(int descriptor);

/* The same for a descriptor that is new, and counts the opening. */
mt_file *mt_file_opened(int descriptor);

/* These descriptors are closed, or refer to something else now. */
void mt_files_forget(unsigned first, unsigned last);

/* From 0 on, until NULL. A row's path is NULL while it is being made. */
mt_file *mt_file_at(size_t index);

#endif
