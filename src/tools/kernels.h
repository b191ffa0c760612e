/* Loops in assembly whose work is known exactly, for checking presets. */
#ifndef MT_TOOLS_KERNELS_H
#define MT_TOOLS_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

/* What one round does, the loop's own count and jump included. */
typedef struct {
    int instructions;
    int taken, not_taken, jumps; /* conditional branches, and the others */
    int loads, stores;
    int float_instructions; /* all alike: */
    int lanes;
    bool is_double, is_fused;
} mt_work;

typedef struct {
    const char *name;
    void (*run)(uint64_t rounds);
    mt_work work;
    /* By how much this CPU multiplies `lanes`: 0 if it cannot run the kernel. NULL for 1. */
    int (*width)(void);
} mt_kernel;

/* Ended by one without a name. There are kernels for x86-64 and AArch64. */
extern const mt_kernel mt_kernels[];

#endif
