#include "runtime/unwind/frame_table.h"

/* DW_CFA_*. The first three have their operand in the low six bits. */
enum {
    ADVANCE = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
    NOP = 0x00,
    ADVANCE1 = 0x02,
    ADVANCE2,
    ADVANCE4,
    OFFSET_EXTENDED,
    RESTORE_EXTENDED,
    UNDEFINED,
    SAME_VALUE,
    REGISTER,
    REMEMBER_STATE,
    RESTORE_STATE,
    DEF_CFA,
    DEF_CFA_REGISTER,
    DEF_CFA_OFFSET,
    DEF_CFA_EXPRESSION,
    EXPRESSION,
    OFFSET_EXTENDED_SF,
    DEF_CFA_SF,
    DEF_CFA_OFFSET_SF,
    VAL_OFFSET,
    VAL_OFFSET_SF,
    VAL_EXPRESSION,
    NEGATE_RA_STATE_WITH_PC = 0x2c,
    NEGATE_RA_STATE,
    GNU_ARGS_SIZE,
};

enum { MOST_REMEMBERED = 8 };

/* Small, since it is copied at each early return of a function. */
typedef struct {
    uint8_t kind, source;
    uint32_t length;
    int64_t offset;
    const uint8_t *expression;
} place;

typedef struct {
    place base, saved[MT_REGISTERS + 1]; /* the last takes those that are not followed */
} row;

typedef struct {
    const mt_unwind_entry *entry;
    mt_bytes code;
    row present, initial, remembered[MOST_REMEMBERED];
    size_t depth;
} machine;

static unsigned read_register(machine *state)
{
    return mt_cpu_register(mt_bytes_uleb(&state->code));
}

static int64_t read_offset(machine *state, bool is_signed)
{
    uint64_t units =
        is_signed ? (uint64_t)mt_bytes_sleb(&state->code) : mt_bytes_uleb(&state->code);
    return (int64_t)(units * (uint64_t)state->entry->data_unit);
}

static place read_expression(machine *state, mt_saved_kind kind)
{
    mt_bytes code = mt_bytes_take(&state->code, mt_bytes_uleb(&state->code));
    return (place){.kind = kind, .length = (uint32_t)(code.end - code.at), .expression = code.at};
}

static void define_base(machine *state, unsigned operation)
{
    place *base = &state->present.base;
    if (operation == DEF_CFA || operation == DEF_CFA_SF || operation == DEF_CFA_REGISTER) {
        base->kind = MT_PLACE_IN_REGISTER;
        base->source = (uint8_t)read_register(state);
    }
    if (operation == DEF_CFA || operation == DEF_CFA_OFFSET)
        base->offset = (int64_t)mt_bytes_uleb(&state->code);
    if (operation == DEF_CFA_SF || operation == DEF_CFA_OFFSET_SF)
        base->offset = read_offset(state, true);
    if (operation == DEF_CFA_EXPRESSION)
        *base = read_expression(state, MT_PLACE_IS_EXPRESSION);
}

static place read_place(machine *state, unsigned operation, unsigned target)
{
    switch (operation) {
    case OFFSET_EXTENDED:
    case OFFSET_EXTENDED_SF:
        return (place){.kind = MT_PLACE_AT_OFFSET,
                       .offset = read_offset(state, operation == OFFSET_EXTENDED_SF)};
    case VAL_OFFSET:
    case VAL_OFFSET_SF:
        return (place){.kind = MT_PLACE_IS_OFFSET,
                       .offset = read_offset(state, operation == VAL_OFFSET_SF)};
    case RESTORE_EXTENDED:
        return state->initial.saved[target];
    case UNDEFINED:
        return (place){.kind = MT_PLACE_UNDEFINED};
    case REGISTER:
        return (place){.kind = MT_PLACE_IN_REGISTER, .source = (uint8_t)read_register(state)};
    case EXPRESSION:
        return read_expression(state, MT_PLACE_AT_EXPRESSION);
    case VAL_EXPRESSION:
        return read_expression(state, MT_PLACE_IS_EXPRESSION);
    default:
        state->code.failed |= operation != SAME_VALUE;
        return (place){.kind = MT_PLACE_SAME};
    }
}

static void define_register(machine *state, unsigned operation, unsigned target)
{
    state->present.saved[target] = read_place(state, operation, target);
}

/* Returns how many units of code the instruction moves on. */
static uint64_t run_one(machine *state)
{
    unsigned operation = (unsigned)mt_bytes_unsigned(&state->code, 1), operand = operation & 0x3f;
    switch (operation < ADVANCE ? operation : operation - operand) {
    case ADVANCE:
        return operand;
    case ADVANCE1:
    case ADVANCE2:
    case ADVANCE4:
        return mt_bytes_unsigned(&state->code, 1U << (operation - ADVANCE1));
    case OFFSET:
    case RESTORE:
        define_register(state, operation < RESTORE ? OFFSET_EXTENDED : RESTORE_EXTENDED,
                        mt_cpu_register(operand));
        break;
    case REMEMBER_STATE:
        if (!(state->code.failed |= state->depth == MOST_REMEMBERED))
            state->remembered[state->depth++] = state->present;
        break;
    case RESTORE_STATE:
        if (!(state->code.failed |= !state->depth))
            state->present = state->remembered[--state->depth];
        break;
    case DEF_CFA:
    case DEF_CFA_SF:
    case DEF_CFA_REGISTER:
    case DEF_CFA_OFFSET:
    case DEF_CFA_OFFSET_SF:
    case DEF_CFA_EXPRESSION:
        define_base(state, operation);
        break;
    case GNU_ARGS_SIZE:
        mt_bytes_uleb(&state->code);
        break;
    case NOP:
    case NEGATE_RA_STATE: /* every return address loses its signature */
    case NEGATE_RA_STATE_WITH_PC:
        break;
    default:
        define_register(state, operation, read_register(state));
    }
    return 0;
}

static bool keep(const place *from, unsigned target, mt_saved *saved)
{
    *saved = (mt_saved){(uint8_t)target, from->kind, from->source, 0, (int32_t)from->offset, {0}};
    bool is_expression =
        from->kind == MT_PLACE_AT_EXPRESSION || from->kind == MT_PLACE_IS_EXPRESSION;
    if (!is_expression)
        return saved->offset == from->offset;
    if (from->length > sizeof saved->expression)
        return false;
    saved->length = (uint8_t)from->length;
    memcpy(saved->expression, from->expression, from->length);
    return true;
}

static bool make_rule(const machine *state, mt_rule *rule)
{
    rule->return_register = (uint8_t)mt_cpu_register(state->entry->return_column);
    rule->is_signal_frame = state->entry->is_signal_frame;
    rule->unused = 0;
    rule->count = 0;
    for (unsigned i = 0; i < MT_REGISTERS; i++)
        if (state->present.saved[i].kind != MT_PLACE_SAME &&
            !keep(&state->present.saved[i], i, &rule->saved[rule->count++]))
            return false;
    return keep(&state->present.base, 0, &rule->base);
}

bool mt_frame_table_row(const mt_unwind_entry *entry, uintptr_t address, mt_rule *rule,
                        uintptr_t *low, uintptr_t *high)
{
    static machine state;
    state.entry = entry;
    state.code = entry->common;
    state.present = state.initial = (row){0};
    state.depth = 0;
    while (mt_bytes_remain(&state.code) && !state.code.failed)
        run_one(&state);
    if (state.code.failed)
        return false;
    state.initial = state.present;
    state.code = entry->own;
    *low = entry->start;
    *high = entry->end;
    while (mt_bytes_remain(&state.code) && !state.code.failed) {
        uintptr_t next = *low + run_one(&state) * entry->code_unit;
        if (next > address) {
            *high = next < *high ? next : *high;
            break;
        }
        *low = next;
    }
    return !state.code.failed && make_rule(&state, rule);
}
