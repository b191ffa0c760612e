#include "runtime/unwind/rule.h"

#include <signal.h>

#include "runtime/unwind/memory.h"

typedef struct {
    const mt_registers *registers;
    mt_stack_reader *read;
    uintptr_t base;
} frame;

static mt_step evaluate(const frame *from, const mt_saved *saved, uintptr_t *value)
{
    return mt_expression_evaluate(
        (mt_bytes){saved->expression, saved->expression + saved->length, false}, from->registers,
        from->read, from->base, value);
}

static mt_step fetch(const frame *from, uintptr_t address, uintptr_t *value)
{
    return from->read(address, value) ? MT_STEP_DONE : MT_STEP_FAILED;
}

static mt_step restore(const frame *from, const mt_saved *saved, uintptr_t *value)
{
    uintptr_t offset = (uintptr_t)(intptr_t)saved->offset;
    mt_step step;
    switch (saved->kind) {
    case MT_PLACE_AT_OFFSET:
        /* An epilogue's rule still names the places of what it has popped, which no copy has. */
        if (MT_CALL_PUSHES && !from->registers->is_return &&
            from->base + offset < from->registers->values[MT_STACK_POINTER])
            return mt_register_get(from->registers, saved->target, value)
                       ? MT_STEP_DONE
                       : MT_STEP_UNKNOWN_REGISTER;
        return fetch(from, from->base + offset, value);
    case MT_PLACE_IS_OFFSET:
        *value = from->base + offset;
        return MT_STEP_DONE;
    case MT_PLACE_IN_REGISTER:
        if (!mt_register_get(from->registers, saved->source, value))
            return MT_STEP_UNKNOWN_REGISTER;
        *value += offset;
        return MT_STEP_DONE;
    case MT_PLACE_AT_EXPRESSION:
        step = evaluate(from, saved, value);
        return step == MT_STEP_DONE ? fetch(from, *value, value) : step;
    case MT_PLACE_IS_EXPRESSION:
        return evaluate(from, saved, value);
    default:
        return MT_STEP_ROOT;
    }
}

mt_step mt_rule_apply(const mt_rule *rule, mt_stack_reader *read, mt_registers *registers)
{
    for (const mt_saved *saved = rule->saved; saved < rule->saved + rule->count; saved++)
        if (saved->target == rule->return_register && saved->kind == MT_PLACE_UNDEFINED)
            return MT_STEP_ROOT;
    frame from = {registers, read, 0};
    uintptr_t value;
    mt_step step = restore(&from, &rule->base, &value);
    if (step != MT_STEP_DONE)
        return step == MT_STEP_ROOT ? MT_STEP_FAILED : step;
    from.base = value;
    mt_registers caller = *registers;
    mt_register_set(&caller, MT_STACK_POINTER, from.base);
    if (MT_CALL_PUSHES)
        mt_register_forget(&caller, MT_LINK);
    for (const mt_saved *saved = rule->saved; saved < rule->saved + rule->count; saved++) {
        step = restore(&from, saved, &value);
        if (step == MT_STEP_DONE)
            mt_register_set(&caller, saved->target, value);
        else if (saved->target == rule->return_register)
            return step;
        else
            mt_register_forget(&caller, saved->target);
    }
    if (!mt_register_get(&caller, rule->return_register, &value))
        return MT_STEP_UNKNOWN_REGISTER;
    if (!value)
        return MT_STEP_ROOT;
    caller.address = mt_cpu_plain_address(value);
    caller.is_return = !rule->is_signal_frame;
    /* The call has overwritten the link register. */
    if (!MT_CALL_PUSHES && caller.is_return)
        mt_register_forget(&caller, MT_LINK);
    *registers = caller;
    return MT_STEP_DONE;
}

#ifdef __aarch64__
/* `mov x8, #SYS_rt_sigreturn; svc 0`, over a context with x0 to x30, sp and pc in a row. */
const mt_rule *mt_signal_rule_at(uintptr_t address)
{
    enum { FIRST = sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs) };
    static mt_rule rule = {.base = {.kind = MT_PLACE_IN_REGISTER, .source = MT_STACK_POINTER},
                           .return_register = MT_REGISTERS - 1,
                           .is_signal_frame = true};
    uint32_t code[2];
    if (!mt_memory_read(address, code, sizeof code) || code[0] != 0xd2801168 ||
        code[1] != 0xd4000001)
        return NULL;
    for (uint32_t i = rule.count; i < MT_REGISTERS; i = ++rule.count)
        rule.saved[i] = (mt_saved){
            .target = (uint8_t)i, .kind = MT_PLACE_AT_OFFSET, .offset = FIRST + 8 * (int32_t)i};
    return &rule;
}
#endif
