/* The DWARF expressions of unwind data: of linkers' stubs, realigned stacks and signal frames. */
#ifndef MT_RUNTIME_UNWIND_EXPRESSION_H
#define MT_RUNTIME_UNWIND_EXPRESSION_H

#include "runtime/unwind/bytes.h"
#include "runtime/unwind/cpu.h"

/* Reads a word of the stack. */
typedef bool mt_stack_reader(uintptr_t address, uintptr_t *word);

typedef enum {
    MT_STEP_DONE,
    MT_STEP_ROOT,
    MT_STEP_UNKNOWN_REGISTER,
    MT_STEP_FAILED,
} mt_step;

/* It starts with `base` on its stack. */
mt_step mt_expression_evaluate(mt_bytes code, const mt_registers *registers, mt_stack_reader *read,
                               uintptr_t base, uintptr_t *value);

#endif
