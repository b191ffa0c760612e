/* The rank's files by path, and what each descriptor refers to. Nothing here locks or allocates,
 * so signal handlers may call it; but errno is not kept. */
#ifndef MT_RUNTIME_PROBES_FILES_H
#define MT_RUNTIME_PROBES_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Later files are summed by folder, and later folders in one row. */
enum { MT_MOST_FILES = 1000, MT_MOST_FOLDERS = 200, MT_FILE_PATH_BYTES = 256 << 10 };

typedef struct {
    const char *_Atomic path;
    _Atomic uint64_t opens, reads, writes, syncs, bytes_read, bytes_written, ticks, mpi_ticks;
} mt_file;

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
const mt_file *mt_file_at(size_t index);

#endif
