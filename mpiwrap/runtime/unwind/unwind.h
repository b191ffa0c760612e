/* From a thread's registers and stack to its frames, by .eh_frame. It takes no lock of the dynamic
 * linker's, and reads memory through the kernel, so no address can crash it. It allocates and has
 * a lock of its own, so it is not for signal handlers, nor for a forked child. */
#ifndef MT_RUNTIME_UNWIND_UNWIND_H
#define MT_RUNTIME_UNWIND_UNWIND_H

#include <sys/types.h>

#include "runtime/unwind/python.h"

/* Once, on an application's thread, before the rest. It looks for a Python interpreter. */
void mt_unwind_start(void);

/* For perf_event_attr.sample_regs_user. */
uint64_t mt_unwind_register_mask(void);

/* `registers` has a word for each bit of that mask, and `copy` the stack from its pointer on. What
 * lies past the copy is read from the thread's present stack, where that shows the same call. */
void mt_unwind_sample(pid_t thread, const uint64_t *registers, const void *copy, size_t copy_bytes,
                      mt_stack *stack);

/* Of a thread that stands still. The result is good if it still stands there afterwards. */
void mt_unwind_blocked(pid_t thread, uintptr_t stack_pointer, uintptr_t address, mt_stack *stack);

/* Of the calling thread, inside a section. False if no frame was found. */
bool mt_unwind_here(mt_stack *stack);

/* True while an interpreter runs. A script's frames are not on the stack, and are read as they are
 * at the time of unwinding, so each sample should be unwound as soon as it is taken. */
bool mt_unwind_has_scripts(void);

/* The innermost frame of the calling thread's script, if it runs one. Inside a section. */
bool mt_unwind_script_line(mt_script_position *position, mt_frame *frame);

/* After dlclose, once the samples that were taken before have been unwound. */
void mt_unwind_forget_unloaded(void);

#endif
