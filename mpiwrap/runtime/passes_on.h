/* Marks a function that calls the C library for the application. Under any other function of the
 * adapter, a sample in the C library is the tool's. */
#ifndef MT_RUNTIME_PASSES_ON_H
#define MT_RUNTIME_PASSES_ON_H

#include <stdbool.h>
#include <stdint.h>

#define MT_PASSES_ON __attribute__((section("mt_passes_on")))

static inline bool mt_code_passes_on(uintptr_t address)
{
    /* The linker's names for the section's ends. NOLINTNEXTLINE(bugprone-reserved-identifier) */
    extern const char __start_mt_passes_on[] __attribute__((weak)),
        __stop_mt_passes_on[] __attribute__((weak)); /* NOLINT(bugprone-reserved-identifier) */
    return address > (uintptr_t)__start_mt_passes_on && address <= (uintptr_t)__stop_mt_passes_on;
}

#endif
