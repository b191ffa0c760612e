#include "runtime/unwind/cpu.h"

#ifdef __aarch64__

#include <asm/perf_regs.h>
#include <sys/prctl.h>

#include "runtime/unwind/bytes.h"
#include "runtime/unwind/memory.h"

enum { BRANCH = 0x05, BRANCH_AND_LINK = 0x25 };

unsigned mt_cpu_register(uint64_t dwarf_number)
{
    return dwarf_number < MT_REGISTERS ? (unsigned)dwarf_number : MT_REGISTERS;
}

/* Frames that hold SVE registers are measured in VG, a vector's number of words. */
bool mt_cpu_constant(uint64_t dwarf_number, uintptr_t *value)
{
    enum { VG = 46 };
    int length = dwarf_number == VG ? prctl(PR_SVE_GET_VL) : -1;
    *value = (uintptr_t)(length & PR_SVE_VL_LEN_MASK) / 8;
    return length > 0;
}

/* perf numbers them as DWARF does. */
uint64_t mt_cpu_perf_mask(void)
{
    return (UINT64_C(2) << PERF_REG_ARM64_PC) - 1;
}

void mt_cpu_from_perf(const uint64_t *words, mt_registers *registers)
{
    *registers = (mt_registers){.address = words[PERF_REG_ARM64_PC]};
    for (unsigned i = 0; i <= PERF_REG_ARM64_SP; i++)
        mt_register_set(registers, i, words[i]);
}

/* XPACLRI, which does nothing on older processors. */
uintptr_t mt_cpu_plain_address(uintptr_t return_address)
{
    register uintptr_t link __asm__("x30") = return_address;
    __asm__("hint 7" : "+r"(link));
    return link;
}

static uintptr_t branch_target(uintptr_t address, uint32_t instruction)
{
    return address + 4 * (uintptr_t)mt_extend_sign(instruction, 26);
}

/* A stub is `adrp x16, PAGE; ldr x17, [x16, OFFSET]`, perhaps after `bti c`. */
static uintptr_t past_stub(uintptr_t target)
{
    uint32_t code[3];
    if (!mt_memory_read(target, code, sizeof code))
        return 0;
    size_t at = code[0] == 0xd503245f;
    if ((code[at] & 0x9f00001f) != 0x90000010 || (code[at + 1] & 0xffc003ff) != 0xf9400211)
        return target;
    int64_t pages = mt_extend_sign((code[at] >> 5 & 0x7ffff) << 2 | (code[at] >> 29 & 3), 21);
    uintptr_t page = ((target + 4 * at) & ~(uintptr_t)0xfff) + ((uintptr_t)pages << 12);
    mt_memory_read_word(page + 8 * (code[at + 1] >> 10 & 0xfff), &target);
    return target;
}

mt_call_kind mt_cpu_call_before(uintptr_t return_address, uintptr_t *target)
{
    uint32_t code;
    if (return_address % 4 || !mt_memory_read(return_address - 4, &code, sizeof code))
        return MT_NO_CALL;
    if (code >> 26 == BRANCH_AND_LINK &&
        (*target = past_stub(branch_target(return_address - 4, code))))
        return MT_CALL_OF_TARGET;
    /* BLR, and its forms that check a signature. */
    return (code & 0xfefff000) == 0xd63f0000 ? MT_CALL_THROUGH_POINTER : MT_NO_CALL;
}

bool mt_cpu_jumps_to(uintptr_t start, uintptr_t end, uintptr_t target)
{
    uint32_t code;
    for (uintptr_t at = start; at < end && mt_memory_read(at, &code, sizeof code); at += 4) {
        uintptr_t to = branch_target(at, code);
        if (code >> 26 == BRANCH && (to < start || to >= end) && past_stub(to) == target)
            return true;
    }
    return false;
}

#endif
