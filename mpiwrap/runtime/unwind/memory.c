#include "runtime/unwind/memory.h"

#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* A block lies within a page, so it is read whole or not at all. */
enum { BLOCK_BYTES = 4096, BLOCKS = 8 };

static uint8_t blocks[BLOCKS][BLOCK_BYTES];
static uintptr_t starts[BLOCKS]; /* 0 for none */
static uint64_t last_uses[BLOCKS], uses;

void mt_memory_forget(void)
{
    memset(starts, 0, sizeof starts);
}

/* The process's id stops working when its first thread has ended. */
static pid_t own_thread(void)
{
    static _Thread_local pid_t id;
    return id ? id : (id = (pid_t)syscall(SYS_gettid));
}

static const uint8_t *block_at(uintptr_t start)
{
    size_t oldest = 0;
    for (size_t i = 0; i < BLOCKS; i++) {
        if (starts[i] == start) {
            last_uses[i] = ++uses;
            return blocks[i];
        }
        oldest = last_uses[i] < last_uses[oldest] ? i : oldest;
    }
    struct iovec into = {blocks[oldest], BLOCK_BYTES}, from = {(void *)start, BLOCK_BYTES};
    bool is_read = process_vm_readv(own_thread(), &into, 1, &from, 1, 0) == BLOCK_BYTES;
    starts[oldest] = is_read ? start : 0;
    last_uses[oldest] = is_read ? ++uses : 0;
    return is_read ? blocks[oldest] : NULL;
}

bool mt_memory_read(uintptr_t address, void *into, size_t bytes)
{
    for (uint8_t *to = into; bytes > 0;) {
        size_t skipped = address % BLOCK_BYTES, part = MIN(bytes, BLOCK_BYTES - skipped);
        const uint8_t *block = address < BLOCK_BYTES ? NULL : block_at(address - skipped);
        if (!block)
            return false;
        to = mempcpy(to, block + skipped, part);
        address += part;
        bytes -= part;
    }
    return true;
}

bool mt_memory_read_text(uintptr_t address, char *into, size_t size)
{
    for (size_t i = 0; i < size && mt_memory_read(address + i, into + i, 1); i++)
        if (!into[i])
            return true;
    return false;
}
