#include "runtime/unwind/walk.h"

#include <stdlib.h>
#include <sys/auxv.h>

#include "base/hash_map.h"
#include "runtime/unwind/memory.h"
#include "runtime/unwind/modules.h"

enum {
    SEARCHED_BYTES = 256 << 10,
    MOST_TRIALS = 16,
    LONGEST_FORWARDER_BYTES = 4096,
    KNOWN_ROOTS = 4,
    KNOWN_ENDS = 256,
    LONGEST_KNOWN_END = 128,
};

/* The callers that a function had at some depth of a stack, when they could be seen. */
typedef struct {
    uintptr_t function, stack_pointer;
    uint64_t generation;
    bool is_sure;
    size_t count;
    mt_native_frame frames[];
} known_end;

typedef enum { NO, PERHAPS, YES } verdict;

static mt_native_stack stack;
static known_end *known_ends[KNOWN_ENDS];
static uintptr_t known_roots[KNOWN_ROOTS];

static struct {
    const uint8_t *bytes; /* NULL if the stack stands still */
    uintptr_t start, end;
    bool was_left; /* something was read from the stack as it is now */
} copy;

static bool read_stack(uintptr_t address, uintptr_t *word)
{
    if (copy.bytes && address >= copy.start && address < copy.end &&
        copy.end - address >= sizeof *word) {
        memcpy(word, copy.bytes + (address - copy.start), sizeof *word);
        return true;
    }
    if (copy.bytes && copy.start - address <= MT_RED_ZONE_BYTES && address != copy.start)
        return false;
    copy.was_left = copy.bytes;
    return mt_memory_read_word(address, word);
}

static mt_native_frame *last_frame(void)
{
    return &stack.frames[stack.count - 1];
}

static bool push(const mt_registers *registers)
{
    if (stack.count == MT_MAX_NATIVE_FRAMES)
        return false;
    mt_native_frame *frame = &stack.frames[stack.count++];
    *frame = (mt_native_frame){mt_code_at(registers->address - registers->is_return),
                               registers->address, registers->is_return, false};
#ifdef __aarch64__
    if (!frame->code.rule)
        frame->code.rule = mt_signal_rule_at(frame->address);
#endif
    return true;
}

/* Whether the call before the return address leads to this code. */
static verdict calls(uintptr_t return_address, const mt_code *callee)
{
    uintptr_t target;
    mt_call_kind kind = mt_cpu_call_before(return_address, &target);
    if (kind != MT_CALL_OF_TARGET)
        return kind == MT_NO_CALL ? NO : PERHAPS;
    if (target == callee->function_start)
        return YES;
    mt_code called = mt_code_at(target);
    if (!callee->function_start)
        return called.module && !called.function_start ? YES : NO;
    bool forwards =
        called.function_end - called.function_start <= LONGEST_FORWARDER_BYTES &&
        mt_cpu_jumps_to(called.function_start, called.function_end, callee->function_start);
    return forwards ? YES : NO;
}

/* Constructors run under the dynamic linker's first code, and POWER ends its chain with a zero. */
static bool is_root_without_rule(const mt_native_frame *frame, const mt_registers *registers)
{
#ifdef __powerpc64__
    uintptr_t chain;
    if (frame->is_return && read_stack(registers->values[MT_STACK_POINTER], &chain) && !chain)
        return true;
#endif
    (void)registers;
    return frame->is_return && frame->code.module && frame->code.base == getauxval(AT_BASE);
}

/* A signal handler may run on another stack; all other callers lie higher. */
static mt_step step_up(mt_registers *registers)
{
    const mt_native_frame *frame = last_frame();
    const mt_rule *rule = frame->code.rule;
    if (!rule)
        return is_root_without_rule(frame, registers) ? MT_STEP_ROOT : MT_STEP_UNKNOWN_REGISTER;
    mt_registers caller = *registers;
    mt_step step = mt_rule_apply(rule, read_stack, &caller);
    if (step != MT_STEP_DONE)
        return step;
    uintptr_t lowest = registers->values[MT_STACK_POINTER] + registers->is_return;
    if ((!rule->is_signal_frame && caller.values[MT_STACK_POINTER] < lowest) || !push(&caller))
        return MT_STEP_FAILED;
    *registers = caller;
    return MT_STEP_DONE;
}

static known_end **known_end_for(uintptr_t function, uintptr_t stack_pointer)
{
    uint64_t key[] = {function, stack_pointer};
    return &known_ends[(mt_hash_of(key, sizeof key) >> 32) % KNOWN_ENDS];
}

static void remember_end(size_t first, uintptr_t function, uintptr_t stack_pointer, bool is_sure)
{
    known_end **place = known_end_for(function, stack_pointer);
    size_t count = stack.count - first, bytes = count * sizeof *stack.frames;
    known_end *end = count <= LONGEST_KNOWN_END ? realloc(*place, sizeof *end + bytes) : NULL;
    if (!end)
        return;
    *end = (known_end){function, stack_pointer, mt_code_generation(), is_sure, count};
    memcpy(end->frames, stack.frames + first, bytes);
    *place = end;
}

static const known_end *recall_end(uintptr_t function, uintptr_t stack_pointer)
{
    const known_end *end = *known_end_for(function, stack_pointer);
    return end && end->function == function && end->stack_pointer == stack_pointer &&
                   end->generation == mt_code_generation() &&
                   stack.count + end->count <= MT_MAX_NATIVE_FRAMES
               ? end
               : NULL;
}

/* The frame before `first` reached past the copy, at `stack_pointer`, and `step` went on in the
 * thread's present stack. That counts only if it shows a call of the same function, and leads to
 * the root. Else the callers are those that the function last had at this depth. */
static bool join_past_copy(size_t first, uintptr_t stack_pointer, mt_step step,
                           mt_registers *registers)
{
    const mt_native_frame *callee = &stack.frames[first - 1];
    uintptr_t function = callee->code.function_start;
    verdict fits = step == MT_STEP_DONE ? calls(registers->address, &callee->code) : NO;
    while (fits != NO && step == MT_STEP_DONE)
        step = step_up(registers);
    bool is_whole = fits != NO && step == MT_STEP_ROOT;
    const known_end *end = recall_end(function, stack_pointer);
    if (is_whole && (fits == YES || !end || !end->is_sure)) {
        remember_end(first, function, stack_pointer, fits == YES);
    } else {
        stack.count = first;
        if (!end)
            return false;
        memcpy(stack.frames + first, end->frames, end->count * sizeof *end->frames);
        stack.count += end->count;
    }
    return true;
}

/* The same for every place in a function, also when its frame grows. */
static uintptr_t depth_of(const mt_rule *rule, const mt_registers *registers)
{
    uintptr_t value;
    if (rule && rule->base.kind == MT_PLACE_IN_REGISTER &&
        mt_register_get(registers, rule->base.source, &value))
        return value + (uintptr_t)(intptr_t)rule->base.offset;
    return registers->values[MT_STACK_POINTER];
}

/* A root that is marked by a return address of 0, as on POWER, may have that just past the copy. It
 * is believed of a call that earlier stacks have ended with. */
static bool is_known_root(uintptr_t address)
{
    for (size_t i = 0; i < KNOWN_ROOTS; i++)
        if (known_roots[i] == address)
            return true;
    return false;
}

static void remember_root(uintptr_t address)
{
    static size_t count;
    if (!is_known_root(address))
        known_roots[count++ % KNOWN_ROOTS] = address;
}

/* As far as the rules lead. The registers are then those of the last frame. */
static mt_step follow_rules(mt_registers *registers)
{
    for (;;) {
        size_t first = stack.count;
        uintptr_t depth = depth_of(last_frame()->code.rule, registers);
        copy.was_left = false;
        mt_step step = step_up(registers);
        if (step == MT_STEP_ROOT && is_known_root(last_frame()->address))
            return step;
        if (copy.was_left && stack.frames[first - 1].code.rule)
            return join_past_copy(first, depth, step, registers) ? MT_STEP_ROOT : MT_STEP_FAILED;
        if (step != MT_STEP_DONE)
            return step;
    }
}

/* The caller's registers, if its return address was saved at `slot` in the usual way. */
static void assume_return(uintptr_t slot, const mt_rule *callers_rule, mt_registers *registers)
{
    uintptr_t below = 0, frame;
    read_stack(slot - 8, &below);
    bool has_frame = mt_register_get(registers, MT_FRAME_POINTER, &frame);
#if defined __x86_64__
    (void)callers_rule;
    mt_register_set(registers, MT_STACK_POINTER, slot + 8);
    if (!has_frame || frame <= slot)
        mt_register_set(registers, MT_FRAME_POINTER, below);
#elif defined __aarch64__
    /* `below` points to the caller's own saved frame pointer. */
    (void)has_frame;
    uintptr_t stack_pointer = slot + 8;
    for (uint32_t i = 0; i < callers_rule->count; i++)
        if (callers_rule->saved[i].target == MT_FRAME_POINTER &&
            callers_rule->base.source == MT_STACK_POINTER)
            stack_pointer = below - (uintptr_t)(intptr_t)(callers_rule->saved[i].offset +
                                                          callers_rule->base.offset);
    mt_register_set(registers, MT_STACK_POINTER, stack_pointer);
    mt_register_set(registers, MT_FRAME_POINTER, below);
#else
    (void)callers_rule;
    (void)has_frame;
    mt_register_set(registers, MT_STACK_POINTER, slot - 16);
    mt_register_set(registers, MT_FRAME_POINTER, slot - 16);
#endif
    mt_register_forget(registers, MT_LINK);
}

/* A frame may hold what earlier calls left there, which also leads to the root, by way of the true
 * caller. */
static void drop_stale_frames(size_t first)
{
    mt_native_frame *callee = &stack.frames[first - 1];
    callee->is_joined = true;
    for (size_t i = first; i < stack.count; i++)
        if (calls(stack.frames[i].address, &callee->code) == YES) {
            memmove(callee + 1, stack.frames + i, (stack.count - i) * sizeof *callee);
            stack.count -= i - first;
            callee->is_joined = !callee->code.rule;
            return;
        }
}

static bool try_caller(mt_registers registers, uintptr_t return_address)
{
    size_t first = stack.count;
    registers.address = return_address;
    registers.is_return = true;
    if (push(&registers) && follow_rules(&registers) == MT_STEP_ROOT) {
        drop_stale_frames(first);
        return true;
    }
    stack.count = first;
    return false;
}

/* Looks above the last frame for a return address from which the rules lead to the root. With
 * `callee` NULL, any call will do. */
static bool search_caller(const mt_registers *registers, const mt_code *callee)
{
    uintptr_t start = registers->values[MT_STACK_POINTER], word, target;
    uintptr_t end = copy.bytes ? copy.end : start + SEARCHED_BYTES;
    int trials = 0;
    for (uintptr_t slot = start; slot < end && trials < MOST_TRIALS && read_stack(slot, &word);
         slot += sizeof word) {
        word = mt_cpu_plain_address(word);
        if (!mt_loaded_has_code_at(word) ||
            (callee ? calls(word, callee) == NO : mt_cpu_call_before(word, &target) == MT_NO_CALL))
            continue;
        const mt_rule *rule = mt_code_at(word - 1).rule;
        if (!rule)
            continue;
        mt_registers caller = *registers;
        assume_return(slot, rule, &caller);
        trials++;
        if (try_caller(caller, word))
            return true;
    }
    return false;
}

/* Where a call leaves its return address in a register, the innermost function may keep it there.
 */
static bool guess_caller(const mt_registers *registers)
{
    mt_code callee = last_frame()->code;
    uintptr_t link;
    bool may_be_leaf = !MT_CALL_PUSHES && !registers->is_return;
    if (may_be_leaf && mt_register_get(registers, MT_LINK, &link) &&
        calls(link = mt_cpu_plain_address(link), &callee) != NO && try_caller(*registers, link))
        return true;
    return (!may_be_leaf && search_caller(registers, &callee)) || search_caller(registers, NULL);
}

const mt_native_stack *mt_walk_stack(const mt_registers *registers, const void *bytes,
                                     size_t copy_bytes)
{
    mt_registers present = *registers;
    copy.bytes = bytes;
    copy.start = present.values[MT_STACK_POINTER];
    copy.end = copy.start + copy_bytes;
    stack.count = 0;
    push(&present);
    mt_step step = follow_rules(&present);
    stack.reached_root =
        step == MT_STEP_ROOT || (step == MT_STEP_UNKNOWN_REGISTER && guess_caller(&present));
    if (stack.reached_root)
        remember_root(last_frame()->address);
    return &stack;
}
