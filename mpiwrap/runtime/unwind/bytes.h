/* Reads the numbers of DWARF from a buffer. Past the end it gives zeros, and remembers that. */
#ifndef MT_RUNTIME_UNWIND_BYTES_H
#define MT_RUNTIME_UNWIND_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const uint8_t *at, *end;
    bool failed;
} mt_bytes;

static inline bool mt_bytes_remain(const mt_bytes *bytes)
{
    return bytes->at < bytes->end;
}

/* The next `count`, to be read on their own. */
static inline mt_bytes mt_bytes_take(mt_bytes *bytes, uint64_t count)
{
    const uint8_t *start = bytes->at;
    bytes->failed |= count > (uint64_t)(bytes->end - start);
    bytes->at = bytes->failed ? bytes->end : start + count;
    return (mt_bytes){bytes->failed ? bytes->end : start, bytes->at, bytes->failed};
}

static inline uint64_t mt_bytes_unsigned(mt_bytes *bytes, unsigned size)
{
    uint64_t value = 0;
    mt_bytes part = mt_bytes_take(bytes, size);
    if (!part.failed)
        memcpy(&value, part.at, size);
    return value;
}

static inline int64_t mt_extend_sign(uint64_t value, unsigned bits)
{
    return bits < 64 ? (int64_t)(value << (64 - bits)) >> (64 - bits) : (int64_t)value;
}

static inline int64_t mt_bytes_signed(mt_bytes *bytes, unsigned size)
{
    return mt_extend_sign(mt_bytes_unsigned(bytes, size), 8 * size);
}

static inline uint64_t mt_bytes_leb(mt_bytes *bytes, unsigned *bits)
{
    uint64_t value = 0, byte;
    *bits = 0;
    do {
        byte = mt_bytes_unsigned(bytes, 1);
        value |= *bits < 64 ? (byte & 0x7f) << *bits : 0;
        *bits += 7;
    } while (byte & 0x80);
    return value;
}

static inline uint64_t mt_bytes_uleb(mt_bytes *bytes)
{
    unsigned bits;
    return mt_bytes_leb(bytes, &bits);
}

static inline int64_t mt_bytes_sleb(mt_bytes *bytes)
{
    unsigned bits;
    uint64_t value = mt_bytes_leb(bytes, &bits);
    return mt_extend_sign(value, bits);
}

#endif
