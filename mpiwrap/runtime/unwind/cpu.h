/* What the unwinder has to know of a processor: its registers, and what its calls look like. */
#ifndef MT_RUNTIME_UNWIND_CPU_H
#define MT_RUNTIME_UNWIND_CPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Registers go by their numbers in DWARF, but for POWER's two highest. */
#if defined __x86_64__
enum { MT_FRAME_POINTER = 6, MT_STACK_POINTER = 7, MT_LINK = 16, MT_REGISTERS = 17 };
enum { MT_CALL_PUSHES = true, MT_RED_ZONE_BYTES = 128 };
#elif defined __aarch64__
enum { MT_FRAME_POINTER = 29, MT_LINK = 30, MT_STACK_POINTER = 31, MT_REGISTERS = 33 };
enum { MT_CALL_PUSHES = false, MT_RED_ZONE_BYTES = 0 };
#elif defined __powerpc64__
enum { MT_STACK_POINTER = 1, MT_FRAME_POINTER = 31, MT_LINK = 32, MT_REGISTERS = 34 };
enum { MT_CALL_PUSHES = false, MT_RED_ZONE_BYTES = 288 };
#else
#error "the unwinder does not know this processor"
#endif

typedef struct {
    uintptr_t address;
    bool is_return; /* the address follows a call, which is what the frame is running */
    uint64_t known; /* a bit for each value */
    uintptr_t values[MT_REGISTERS];
} mt_registers;

static inline void mt_register_set(mt_registers *registers, unsigned number, uintptr_t value)
{
    registers->values[number] = value;
    registers->known |= UINT64_C(1) << number;
}

static inline void mt_register_forget(mt_registers *registers, unsigned number)
{
    registers->known &= ~(UINT64_C(1) << number);
}

static inline bool mt_register_get(const mt_registers *registers, unsigned number, uintptr_t *value)
{
    bool known = number < MT_REGISTERS && registers->known >> number & 1;
    *value = known ? registers->values[number] : 0;
    return known;
}

/* MT_REGISTERS for one that is not followed. */
unsigned mt_cpu_register(uint64_t dwarf_number);

/* Of a register that is the same in every frame, if it is one. */
bool mt_cpu_constant(uint64_t dwarf_number, uintptr_t *value);

uint64_t mt_cpu_perf_mask(void);
void mt_cpu_from_perf(const uint64_t *words, mt_registers *registers);

/* Without the signature that AArch64 may put on it. */
uintptr_t mt_cpu_plain_address(uintptr_t return_address);

/* The registers at this place in the function that it is written in. */
static inline __attribute__((always_inline)) void mt_cpu_capture(mt_registers *registers)
{
    uintptr_t address, stack, frame;
#if defined __x86_64__
    __asm__ volatile("mov %%rbp, %2; mov %%rsp, %1; lea 0(%%rip), %0"
                     : "=a"(address), "=c"(stack), "=d"(frame));
#elif defined __aarch64__
    __asm__ volatile("mov %2, x29; mov %1, sp; adr %0, ."
                     : "=r"(address), "=r"(stack), "=r"(frame)::"x30");
#else
    __asm__ volatile("mr %2, 31; mr %1, 1; bcl 20, 31, 1f; 1: mflr %0"
                     : "=r"(address), "=r"(stack), "=r"(frame)::"lr");
#endif
    *registers = (mt_registers){.address = address};
    mt_register_set(registers, MT_STACK_POINTER, stack);
    mt_register_set(registers, MT_FRAME_POINTER, frame);
}

typedef enum { MT_NO_CALL, MT_CALL_THROUGH_POINTER, MT_CALL_OF_TARGET } mt_call_kind;

/* The instruction before a return address. A target is given past the linker's stubs. */
mt_call_kind mt_cpu_call_before(uintptr_t return_address, uintptr_t *target);

/* Whether the code may jump to the target, as a call at the end of a function does. */
bool mt_cpu_jumps_to(uintptr_t start, uintptr_t end, uintptr_t target);

#endif
