/* How to get from a frame's registers to its caller's: one row of DWARF's call frame table. */
#ifndef MT_RUNTIME_UNWIND_RULE_H
#define MT_RUNTIME_UNWIND_RULE_H

#include "runtime/unwind/expression.h"

typedef enum {
    MT_PLACE_SAME,
    MT_PLACE_UNDEFINED,
    MT_PLACE_AT_OFFSET, /* from the frame's base, the CFA */
    MT_PLACE_IS_OFFSET,
    MT_PLACE_IN_REGISTER, /* plus the offset */
    MT_PLACE_AT_EXPRESSION,
    MT_PLACE_IS_EXPRESSION,
} mt_saved_kind;

/* Without padding, so that equal rules have equal bytes. */
typedef struct {
    uint8_t target, kind, source, length;
    int32_t offset;
    uint8_t expression[24];
} mt_saved;

typedef struct {
    mt_saved base;
    uint8_t return_register;
    bool is_signal_frame; /* its caller was interrupted, and made no call */
    uint16_t unused;
    uint32_t count;
    mt_saved saved[MT_REGISTERS]; /* those that are not the same; a kept rule has only `count` */
} mt_rule;

/* Changes the registers only if it gives MT_STEP_DONE. */
mt_step mt_rule_apply(const mt_rule *rule, mt_stack_reader *read, mt_registers *registers);

#ifdef __aarch64__
/* The kernel has no unwind data for the code that its signal handlers return to. NULL elsewhere. */
const mt_rule *mt_signal_rule_at(uintptr_t address);
#endif

#endif
