/* A function of the program, and a line in it. */
#ifndef MT_MODEL_SOURCE_FUNCTION_H
#define MT_MODEL_SOURCE_FUNCTION_H

#include <stdint.h>

#include "base/array.h"

typedef struct {
    const char *name;          /* as its author wrote it; "MODULE+0xSTART" if there is no symbol */
    const char *file;          /* of `line`; "" if not known */
    const char *function_file; /* of `first_line`; "" if not known */
    int32_t line;              /* being run, or of the call; 0 if not known */
    int32_t first_line;        /* of the function; 0 if not known */
    bool is_named;
} mt_source_function;

typedef MT_ARRAY(mt_source_function) mt_source_functions;

#endif
