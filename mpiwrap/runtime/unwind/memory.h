/* The process's own memory, read through the kernel, so that a wrong address is only a failure. */
#ifndef MT_RUNTIME_UNWIND_MEMORY_H
#define MT_RUNTIME_UNWIND_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What was read since the last mt_memory_forget may be given again. Under the unwinder's lock. */
bool mt_memory_read(uintptr_t address, void *into, size_t bytes);
void mt_memory_forget(void);

/* False also if the text does not fit. */
bool mt_memory_read_text(uintptr_t address, char *into, size_t size);

static inline bool mt_memory_read_word(uintptr_t address, uintptr_t *word)
{
    return mt_memory_read(address, word, sizeof *word);
}

#endif
