#include "runtime/unwind/cpu.h"

#ifdef __powerpc64__

#include <asm/perf_regs.h>

#include "runtime/unwind/bytes.h"
#include "runtime/unwind/memory.h"

enum { BRANCH = 18, GENERAL_REGISTERS = 32 };

/* The kernel's signal frames keep the interrupted address in column 67. */
unsigned mt_cpu_register(uint64_t dwarf_number)
{
    if (dwarf_number == 65 || dwarf_number == 67)
        return MT_LINK + (dwarf_number == 67);
    return dwarf_number < GENERAL_REGISTERS ? (unsigned)dwarf_number : MT_REGISTERS;
}

bool mt_cpu_constant(uint64_t dwarf_number, uintptr_t *value)
{
    (void)dwarf_number;
    *value = 0;
    return false;
}

uint64_t mt_cpu_perf_mask(void)
{
    return ((UINT64_C(2) << PERF_REG_POWERPC_NIP) - 1) | UINT64_C(1) << PERF_REG_POWERPC_LINK;
}

void mt_cpu_from_perf(const uint64_t *words, mt_registers *registers)
{
    *registers = (mt_registers){.address = words[PERF_REG_POWERPC_NIP]};
    for (unsigned i = 0; i < GENERAL_REGISTERS; i++)
        mt_register_set(registers, i, words[i]);
    mt_register_set(registers, MT_LINK, words[PERF_REG_POWERPC_NIP + 1]);
}

uintptr_t mt_cpu_plain_address(uintptr_t return_address)
{
    return return_address;
}

static uintptr_t branch_target(uintptr_t address, uint32_t instruction)
{
    return address + (uintptr_t)mt_extend_sign(instruction & ~3U, 26);
}

/* A call within a file skips the two instructions that set r2: `addis r2, r12` or `lis r2`. */
static uintptr_t global_entry(uintptr_t local_entry)
{
    uint32_t code;
    bool sets_toc = mt_memory_read(local_entry - 8, &code, sizeof code) &&
                    (code >> 16 == 0x3c4c || code >> 16 == 0x3c40);
    return sets_toc ? local_entry - 8 : local_entry;
}

/* A call through a stub is followed by `ld r2, 24(r1)`, and its target hangs on r2. */
mt_call_kind mt_cpu_call_before(uintptr_t return_address, uintptr_t *target)
{
    uint32_t code[2];
    if (return_address % 4 || !mt_memory_read(return_address - 4, code, sizeof code))
        return MT_NO_CALL;
    bool is_direct = code[0] >> 26 == BRANCH && (code[0] & 3) == 1;
    if (is_direct && code[1] != 0xe8410018) {
        *target = global_entry(branch_target(return_address - 4, code[0]));
        return MT_CALL_OF_TARGET;
    }
    return is_direct || code[0] == 0x4e800421 ? MT_CALL_THROUGH_POINTER : MT_NO_CALL;
}

bool mt_cpu_jumps_to(uintptr_t start, uintptr_t end, uintptr_t target)
{
    uint32_t code;
    for (uintptr_t at = start; at < end && mt_memory_read(at, &code, sizeof code); at += 4)
        if (code >> 26 == BRANCH && !(code & 3) && branch_target(at, code) - target <= 8)
            return true;
    return false;
}

#endif
