/* The small text files of /proc and /sys. Paths are printf formats. */
#ifndef MT_PAPI_EXTRAS_KERNEL_FILES_H
#define MT_PAPI_EXTRAS_KERNEL_FILES_H

#include <stdbool.h>

#include "base/error.h"

enum { MT_KERNEL_TEXT_SIZE = 4096 };

/* The start of the file; empty, and false, if it cannot be read. */
bool mt_kernel_text(char text[MT_KERNEL_TEXT_SIZE], const char *path, ...) MT_PRINTF(2);

/* The number that the file starts with, or 0. */
long long mt_kernel_number(const char *path, ...) MT_PRINTF(1);

/* The CPUs in a file that holds a hexadecimal mask, or 0. */
int mt_kernel_cpu_count(const char *path, ...) MT_PRINTF(1);

/* Where the value of the first line "KEY : value" starts, or "". */
const char *mt_kernel_field(const char *text, const char *key);

#endif
