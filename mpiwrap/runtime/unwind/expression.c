#include "runtime/unwind/expression.h"

/* DW_OP_* */
enum {
    DEREF = 0x06,
    CONST1U = 0x08,
    CONST8S = 0x0f,
    CONSTU = 0x10,
    CONSTS = 0x11,
    DUP = 0x12,
    DROP = 0x13,
    OVER = 0x14,
    SWAP = 0x16,
    AND = 0x1a,
    MINUS = 0x1c,
    MUL = 0x1e,
    NEG = 0x1f,
    NOT = 0x20,
    OR = 0x21,
    PLUS = 0x22,
    PLUS_UCONST = 0x23,
    SHL = 0x24,
    SHR = 0x25,
    XOR = 0x27,
    EQ = 0x29,
    GE = 0x2a,
    GT = 0x2b,
    LE = 0x2c,
    LT = 0x2d,
    NE = 0x2e,
    LIT0 = 0x30,
    LIT31 = 0x4f,
    BREG0 = 0x70,
    BREG31 = 0x8f,
    BREGX = 0x92,
    NOP = 0x96,
};

enum { DEPTH = 32 };

typedef struct {
    mt_bytes code;
    uintptr_t values[DEPTH];
    size_t count;
    bool lacks_register;
} machine;

static void push(machine *state, uintptr_t value)
{
    state->code.failed |= state->count == DEPTH;
    if (state->count < DEPTH)
        state->values[state->count++] = value;
}

static uintptr_t pop(machine *state)
{
    state->code.failed |= !state->count;
    return state->count ? state->values[--state->count] : 0;
}

static void push_register(machine *state, const mt_registers *registers, uint64_t number)
{
    uintptr_t value;
    if (!mt_register_get(registers, mt_cpu_register(number), &value) &&
        !mt_cpu_constant(number, &value))
        state->code.failed = state->lacks_register = true;
    push(state, value + (uintptr_t)mt_bytes_sleb(&state->code));
}

static uintptr_t combine(machine *state, unsigned operation, uintptr_t a, uintptr_t b)
{
    switch (operation) {
    case AND:
        return a & b;
    case MINUS:
        return a - b;
    case MUL:
        return a * b;
    case OR:
        return a | b;
    case PLUS:
        return a + b;
    case SHL:
        return a << (b & 63);
    case SHR:
        return a >> (b & 63);
    case XOR:
        return a ^ b;
    case EQ:
    case NE:
        return (a == b) == (operation == EQ);
    case GE:
    case LT:
        return ((intptr_t)a >= (intptr_t)b) == (operation == GE);
    case GT:
    case LE:
        return ((intptr_t)a > (intptr_t)b) == (operation == GT);
    case SWAP:
        push(state, b);
        return a;
    case OVER:
        push(state, a);
        push(state, b);
        return a;
    default:
        state->code.failed = true;
        return 0;
    }
}

static void run_on_top(machine *state, unsigned operation, mt_stack_reader *read)
{
    uintptr_t top = pop(state);
    if (operation == DEREF)
        state->code.failed |= !read(top, &top);
    else if (operation == PLUS_UCONST)
        top += mt_bytes_uleb(&state->code);
    else if (operation == NEG || operation == NOT)
        top = ~top + (operation == NEG);
    else if (operation == DUP)
        push(state, top);
    else if (operation != DROP)
        top = combine(state, operation, pop(state), top);
    if (operation != DROP)
        push(state, top);
}

mt_step mt_expression_evaluate(mt_bytes code, const mt_registers *registers, mt_stack_reader *read,
                               uintptr_t base, uintptr_t *value)
{
    machine state = {.code = code, .values = {base}, .count = 1};
    while (mt_bytes_remain(&state.code) && !state.code.failed) {
        unsigned operation = (unsigned)mt_bytes_unsigned(&state.code, 1);
        if (operation >= LIT0 && operation <= LIT31) {
            push(&state, operation - LIT0);
        } else if (operation >= BREG0 && operation <= BREG31) {
            push_register(&state, registers, operation - BREG0);
        } else if (operation == BREGX) {
            push_register(&state, registers, mt_bytes_uleb(&state.code));
        } else if (operation >= CONST1U && operation <= CONST8S) {
            unsigned size = 1U << (operation - CONST1U) / 2;
            push(&state, operation % 2 ? (uintptr_t)mt_bytes_signed(&state.code, size)
                                       : mt_bytes_unsigned(&state.code, size));
        } else if (operation == CONSTU || operation == CONSTS) {
            push(&state, operation == CONSTU ? mt_bytes_uleb(&state.code)
                                             : (uintptr_t)mt_bytes_sleb(&state.code));
        } else if (operation != NOP) {
            run_on_top(&state, operation, read);
        }
    }
    *value = pop(&state);
    if (state.lacks_register)
        return MT_STEP_UNKNOWN_REGISTER;
    return state.code.failed ? MT_STEP_FAILED : MT_STEP_DONE;
}
