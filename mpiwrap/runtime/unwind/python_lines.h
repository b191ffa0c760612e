/* The line of an instruction, by a code object's table. CPython has had three formats. */
#ifndef MT_RUNTIME_UNWIND_PYTHON_LINES_H
#define MT_RUNTIME_UNWIND_PYTHON_LINES_H

#include "runtime/unwind/bytes.h"

/* How many lines after the function's first the instruction at that byte is. One that has no line
 * gets that of the code before it. */
int64_t mt_python_lines_after_first(int minor, mt_bytes table, int64_t offset);

#endif
