#include "tools/kernels.h"

#include <stddef.h>

#define TWICE(text) text "\n" text "\n"
#define FOUR_TIMES(text) TWICE(TWICE(text))

#define FLOATS(lanes_, double_, fused_)                                                            \
    {                                                                                              \
        .instructions = 10, .taken = 1, .float_instructions = 8, .lanes = (lanes_),                \
        .is_double = (double_), .is_fused = (fused_)                                               \
    }

#if defined(__x86_64__)

/* The operands are 0, for which no CPU takes a slow path. */
#define KERNEL(name, body, after)                                                                  \
    static void name(uint64_t rounds)                                                              \
    {                                                                                              \
        uint64_t memory[2] = {0};                                                                  \
        __asm__ volatile("xor %%eax, %%eax; pxor %%xmm0, %%xmm0; pxor %%xmm1, %%xmm1\n"            \
                         "0:\n" body "dec %0; jnz 0b\n" after                                      \
                         : "+r"(rounds)                                                            \
                         : "r"(memory)                                                             \
                         : "rax", "xmm0", "xmm1", "cc", "memory");                                 \
    }
#define SSE_KERNEL(name, type)                                                                     \
    KERNEL(name, FOUR_TIMES("add" type " %%xmm1, %%xmm0; mul" type " %%xmm1, %%xmm0"), "")
#define FMA_KERNEL(name, type, size)                                                               \
    KERNEL(name,                                                                                   \
           TWICE(FOUR_TIMES("vfmadd231" type " %%" size "mm1, %%" size "mm1, %%" size "mm0")),     \
           "vzeroupper")

KERNEL(integers, TWICE(FOUR_TIMES("add %%rax, %%rax")), "")
KERNEL(branches, "test %%eax, %%eax; jz 1f; nop; 1:" TWICE("jnz 2f; nop; 2:") "jmp 3f; nop; 3:\n",
       "")
KERNEL(loads, FOUR_TIMES("add (%1), %%rax; add 8(%1), %%rax"), "")
KERNEL(stores, FOUR_TIMES("mov %%rax, (%1); mov %%rax, 8(%1)"), "")
SSE_KERNEL(scalar_singles, "ss")
SSE_KERNEL(scalar_doubles, "sd")
SSE_KERNEL(vector_singles, "ps")
SSE_KERNEL(vector_doubles, "pd")
FMA_KERNEL(fused_singles_256, "ps", "y")
FMA_KERNEL(fused_doubles_256, "pd", "y")
FMA_KERNEL(fused_singles_512, "ps", "z")
FMA_KERNEL(fused_doubles_512, "pd", "z")

static int has_fma(void)
{
    return __builtin_cpu_supports("fma") != 0;
}

static int has_avx512(void)
{
    return __builtin_cpu_supports("avx512f") != 0;
}

#elif defined(__aarch64__)

#include <sys/auxv.h>

#define KERNEL(name, before, body)                                                                 \
    static void name(uint64_t rounds)                                                              \
    {                                                                                              \
        uint64_t memory[2] = {0};                                                                  \
        __asm__ volatile("mov x9, #0\n movi v0.2d, #0\n movi v1.2d, #0\n" before "\n"              \
                         "0:\n" body "subs %0, %0, #1\n b.ne 0b"                                   \
                         : "+r"(rounds)                                                            \
                         : "r"(memory)                                                             \
                         : "x9", "v0", "v1", "cc", "memory");                                      \
    }
#define PLAIN_KERNEL(name, sum, term)                                                              \
    KERNEL(name, "", FOUR_TIMES("fadd " sum "," sum "," term "\n fmul " sum "," sum "," term))

KERNEL(integers, "", TWICE(FOUR_TIMES("add x9, x9, x9")))
KERNEL(branches, "",
       "cmp x9, #0\n b.eq 1f\n nop\n 1:" TWICE("b.ne 2f\n nop\n 2:") "b 3f\n nop\n 3:\n")
KERNEL(loads, "", FOUR_TIMES("ldr x9, [%1]\n ldr x9, [%1, #8]"))
KERNEL(stores, "", FOUR_TIMES("str x9, [%1]\n str x9, [%1, #8]"))
PLAIN_KERNEL(scalar_singles, "s0", "s1")
PLAIN_KERNEL(scalar_doubles, "d0", "d1")
PLAIN_KERNEL(vector_singles, "v0.4s", "v1.4s")
PLAIN_KERNEL(vector_doubles, "v0.2d", "v1.2d")
KERNEL(fused_doubles, "", TWICE(FOUR_TIMES("fmla v0.2d, v1.2d, v1.2d")))
/* By their codes, which any assembler takes: ptrue p0.d, and fmla z0.d, p0/m, z1.d, z1.d. */
KERNEL(fused_doubles_sve, ".inst 0x25d8e3e0", TWICE(FOUR_TIMES(".inst 0x65e10020")))

/* In units of 128 bits. */
static int sve_width(void)
{
    if (!(getauxval(AT_HWCAP) & HWCAP_SVE))
        return 0;
    uint64_t bytes;
    __asm__(".inst 0x04bf5029\n mov %0, x9" : "=r"(bytes) : : "x9"); /* rdvl x9, #1 */
    return (int)(bytes / 16);
}

#endif

const mt_kernel mt_kernels[] = {
#if defined(__x86_64__) || defined(__aarch64__)
    {"integer sums", integers, {.instructions = 10, .taken = 1}, NULL},
    {"branches", branches, {.instructions = 9, .taken = 2, .not_taken = 2, .jumps = 1}, NULL},
    {"loads", loads, {.instructions = 10, .taken = 1, .loads = 8}, NULL},
    {"stores", stores, {.instructions = 10, .taken = 1, .stores = 8}, NULL},
    {"scalar floats", scalar_singles, FLOATS(1, false, false), NULL},
    {"scalar doubles", scalar_doubles, FLOATS(1, true, false), NULL},
    {"128-bit floats", vector_singles, FLOATS(4, false, false), NULL},
    {"128-bit doubles", vector_doubles, FLOATS(2, true, false), NULL},
#endif
#if defined(__x86_64__)
    {"256-bit float FMAs", fused_singles_256, FLOATS(8, false, true), has_fma},
    {"256-bit double FMAs", fused_doubles_256, FLOATS(4, true, true), has_fma},
    {"512-bit float FMAs", fused_singles_512, FLOATS(16, false, true), has_avx512},
    {"512-bit double FMAs", fused_doubles_512, FLOATS(8, true, true), has_avx512},
#elif defined(__aarch64__)
    {"128-bit double FMAs", fused_doubles, FLOATS(2, true, true), NULL},
    {"SVE double FMAs", fused_doubles_sve, FLOATS(2, true, true), sve_width},
#endif
    {0},
};
