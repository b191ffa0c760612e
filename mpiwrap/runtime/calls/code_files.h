/* The program and libraries that hold the process's code. These take the dynamic linker's lock. */
#ifndef MT_RUNTIME_CALLS_CODE_FILES_H
#define MT_RUNTIME_CALLS_CODE_FILES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "runtime/unwind/build_id.h"

typedef struct {
    const char *name; /* as it was loaded; it lasts while the file stays loaded */
    uintptr_t base;   /* an address less this is one in the file */
    uintptr_t start, end;
    char build_id[MT_BUILD_ID_SIZE];
} mt_code_file;

/* False if no file holds the address. */
bool mt_code_file_at(const void *address, mt_code_file *file);

typedef struct {
    uintptr_t start, end;
} mt_code_range;
typedef MT_ARRAY(mt_code_range) mt_code_ranges;

/* If a file was unloaded since the last call, gives where the remaining ones are. */
bool mt_code_files_unloaded(mt_code_ranges *remaining);

#endif
