/* Marks the functions that call the C library for the application. Under any other function of the
 * adapter, a sample in the C library is the tool's. */
#ifndef MT_RUNTIME_PASSES_ON_H
#define MT_RUNTIME_PASSES_ON_H

#include <stdbool.h>
#include <stdint.h>

#define MT_PASSES_ON __attribute__((section("mt_passes_on")))
#define MT_PASSES_ON_IO __attribute__((section("mt_passes_on_io"))) /* a call on a file */

/* The linker's names for the sections' ends. NOLINTBEGIN(bugprone-reserved-identifier) */
extern const char __start_mt_passes_on[] __attribute__((weak)),
    __stop_mt_passes_on[] __attribute__((weak)), __start_mt_passes_on_io[] __attribute__((weak)),
    __stop_mt_passes_on_io[] __attribute__((weak));
/* NOLINTEND(bugprone-reserved-identifier) */

static inline bool mt_code_passes_on_io(uintptr_t address)
{
    return address > (uintptr_t)__start_mt_passes_on_io &&
           address <= (uintptr_t)__stop_mt_passes_on_io;
}

static inline bool mt_code_passes_on(uintptr_t address)
{
    return mt_code_passes_on_io(address) ||
           (address > (uintptr_t)__start_mt_passes_on && address <= (uintptr_t)__stop_mt_passes_on);
}

#endif
