/* A small file of the kernel's that is read again and again, without allocating. */
#ifndef MT_RUNTIME_PROBES_PROC_FILE_H
#define MT_RUNTIME_PROBES_PROC_FILE_H

#include <stddef.h>

#include "base/descriptor.h"

/* The start of the file, as a text. It opens the file if `kept` is not open; NULL keeps nothing. */
bool mt_proc_file_read(mt_descriptor *kept, const char *path, char *text, size_t size);

/* The number after `label`, or 0. */
uint64_t mt_proc_file_number(const char *text, const char *label);

#endif
