/* The frames of a Python script, from the interpreter's state. It takes none of Python's locks. */
#ifndef MT_RUNTIME_UNWIND_PYTHON_H
#define MT_RUNTIME_UNWIND_PYTHON_H

#include <sys/types.h>

#include "runtime/unwind/stack.h"

/* An instruction. A code object's address may be used again, so its parts tell it instead. */
typedef struct {
    uintptr_t name, file, lines;
    int32_t first_line, offset;
} mt_script_position;

/* Whether the process has an interpreter of a known version. Any thread may ask. */
bool mt_python_is_known(void);

/* And whether it has been started: a program may be linked to one that it never uses. */
bool mt_python_is_running(void);

/* Where the calling thread's script stands, if it runs one. Quick, and without a lock, but only
 * after mt_python_frames has once found a frame. */
bool mt_python_position(mt_script_position *position);

/* ---- Under the unwinder's lock. ---- */

/* The function that runs a script's instructions, or 0. */
uintptr_t mt_python_evaluator(void);

/* Innermost first; returns how many. `thread` is 0 for the calling one. */
size_t mt_python_frames(pid_t thread, mt_frame *frames, size_t room, bool *reached_root);

bool mt_python_describe(const mt_script_position *position, mt_frame *frame);

#endif
