#include "runtime/unwind/cpu.h"

#ifdef __x86_64__

#include <asm/perf_regs.h>
#include <string.h>

#include "base/array.h"
#include "runtime/unwind/memory.h"

enum { CALL = 0xe8, JUMP = 0xe9, INDIRECT = 0xff, CALL_BY_TABLE = 0x15, JUMP_BY_TABLE = 0x25 };

/* In the order of perf's bits. Realigned stacks and assembly code use any as a frame's base. */
static const struct {
    uint8_t perf, dwarf;
} sampled[] = {{PERF_REG_X86_AX, 0},   {PERF_REG_X86_BX, 3},   {PERF_REG_X86_CX, 2},
               {PERF_REG_X86_DX, 1},   {PERF_REG_X86_SI, 4},   {PERF_REG_X86_DI, 5},
               {PERF_REG_X86_BP, 6},   {PERF_REG_X86_SP, 7},   {PERF_REG_X86_IP, MT_LINK},
               {PERF_REG_X86_R8, 8},   {PERF_REG_X86_R9, 9},   {PERF_REG_X86_R10, 10},
               {PERF_REG_X86_R11, 11}, {PERF_REG_X86_R12, 12}, {PERF_REG_X86_R13, 13},
               {PERF_REG_X86_R14, 14}, {PERF_REG_X86_R15, 15}};

unsigned mt_cpu_register(uint64_t dwarf_number)
{
    return dwarf_number < MT_REGISTERS ? (unsigned)dwarf_number : MT_REGISTERS;
}

bool mt_cpu_constant(uint64_t dwarf_number, uintptr_t *value)
{
    (void)dwarf_number;
    *value = 0;
    return false;
}

uint64_t mt_cpu_perf_mask(void)
{
    uint64_t mask = 0;
    for (size_t i = 0; i < MT_COUNT(sampled); i++)
        mask |= UINT64_C(1) << sampled[i].perf;
    return mask;
}

void mt_cpu_from_perf(const uint64_t *words, mt_registers *registers)
{
    *registers = (mt_registers){0};
    for (size_t i = 0; i < MT_COUNT(sampled); i++)
        mt_register_set(registers, sampled[i].dwarf, words[i]);
    registers->address = registers->values[MT_LINK];
}

uintptr_t mt_cpu_plain_address(uintptr_t return_address)
{
    return return_address;
}

/* Where the last four bytes of an instruction point. */
static uintptr_t relative_to(uintptr_t end, const uint8_t *last_four)
{
    int32_t distance;
    memcpy(&distance, last_four, sizeof distance);
    return end + (uintptr_t)(intptr_t)distance;
}

static uintptr_t past_stub(uintptr_t target)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa}, bnd = 0xf2;
    uint8_t code[sizeof endbr64 + 1 + 6];
    if (!mt_memory_read(target, code, sizeof code))
        return 0;
    size_t at = memcmp(code, endbr64, sizeof endbr64) ? 0 : sizeof endbr64;
    at += code[at] == bnd;
    if (code[at] == INDIRECT && code[at + 1] == JUMP_BY_TABLE)
        mt_memory_read_word(relative_to(target + at + 6, code + at + 2), &target);
    return target;
}

/* Of `call *OPERAND`, from its opcode on; 0 if it is something else. */
static size_t indirect_call_length(const uint8_t *code)
{
    unsigned mode = code[1] >> 6, operation = code[1] >> 3 & 7, base = code[1] & 7;
    if (code[0] != INDIRECT || operation != 2)
        return 0;
    bool has_index = mode != 3 && base == 4;
    bool is_absolute = mode == 0 && (has_index ? code[2] & 7 : base) == 5;
    return 2 + has_index + (mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0);
}

mt_call_kind mt_cpu_call_before(uintptr_t return_address, uintptr_t *target)
{
    enum { LONGEST = 7 };
    uint8_t code[LONGEST + 1] = {0}, *end = code + LONGEST;
    if (!mt_memory_read(return_address - LONGEST, code, LONGEST))
        return MT_NO_CALL;
    uintptr_t operand = relative_to(return_address, end - 4);
    if (end[-6] == INDIRECT && end[-5] == CALL_BY_TABLE && mt_memory_read_word(operand, target))
        return MT_CALL_OF_TARGET;
    if (end[-5] == CALL && (*target = past_stub(operand)))
        return MT_CALL_OF_TARGET;
    for (size_t length = 2; length <= LONGEST; length++)
        if (indirect_call_length(end - length) == length)
            return MT_CALL_THROUGH_POINTER;
    return MT_NO_CALL;
}

/* Instructions are not told apart: a chance match with the very target is too unlikely. */
bool mt_cpu_jumps_to(uintptr_t start, uintptr_t end, uintptr_t target)
{
    enum { SHORT_JUMP = 0xeb, NEAR_BYTES = 1 << 28 };
    uint8_t code[5];
    for (uintptr_t at = start; at < end && mt_memory_read(at, code, sizeof code); at++) {
        uintptr_t far = relative_to(at + 5, code + 1);
        if (code[0] == SHORT_JUMP && at + 2 + (uintptr_t)(int8_t)code[1] == target)
            return true;
        if (code[0] == JUMP && (far < start || far >= end) &&
            far - at + NEAR_BYTES < 2 * (uintptr_t)NEAR_BYTES && past_stub(far) == target)
            return true;
    }
    return false;
}

#endif
