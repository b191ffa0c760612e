#include "model/timeline/batch.h"

#include <endian.h>
#include <string.h>

/* These two are inlined twice, so that the loops of a full batch are unrolled. */
#define INLINED static inline __attribute__((always_inline))

INLINED uint8_t *pack(uint8_t *out, const mt_keyed_row *rows, size_t count, size_t words,
                      const int64_t *last_row)
{
    uint64_t changes[MT_BATCH_ROWS] = {0};
    for (size_t w = 0; w < words; w++) {
        uint64_t before = (uint64_t)last_row[w], bits = 0;
#pragma GCC unroll 16
        for (size_t i = 0; i < count; i++) {
            uint64_t word = (uint64_t)rows[i].row[w], change = changes[i] = word - before;
            bits |= change ^ change << 1; /* its highest is the sign's */
            before = word;
        }
        size_t width = *out++ = bits ? (uint8_t)((63 - __builtin_clzll(bits)) / 8 + 1) : 0;
        if (width == 0)
            continue;
#pragma GCC unroll 16
        for (size_t i = 0; i < count; i++, out += width)
            memcpy(out, &(uint64_t){htole64(changes[i])}, sizeof(uint64_t));
    }
    return out;
}

INLINED const uint8_t *unpack(const uint8_t *in, int64_t *rows, size_t count, size_t words,
                              const int64_t *last_row)
{
    for (size_t w = 0; w < words; w++) {
        size_t width = *in++;
        uint64_t word = (uint64_t)last_row[w], change, sign = width ? 1ULL << (8 * width - 1) : 0;
        int64_t *cell = &rows[w];
        if (width == 0) {
#pragma GCC unroll 16
            for (size_t i = 0; i < count; i++, cell += words)
                *cell = (int64_t)word;
            continue;
        }
#pragma GCC unroll 16
        for (size_t i = 0; i < count; i++, cell += words, in += width) {
            memcpy(&change, in, sizeof change);
            word += ((le64toh(change) & (2 * sign - 1)) ^ sign) - sign;
            *cell = (int64_t)word;
        }
    }
    return in;
}

uint8_t *mt_batches_pack(uint8_t *out, const mt_keyed_row *rows, size_t count, size_t words)
{
    static const int64_t zeros[MT_MAX_ROW_WORDS];
    const int64_t *last_row = zeros;
    for (; count >= MT_BATCH_ROWS; count -= MT_BATCH_ROWS, rows += MT_BATCH_ROWS) {
        out = pack(out, rows, MT_BATCH_ROWS, words, last_row);
        last_row = rows[MT_BATCH_ROWS - 1].row;
    }
    return count ? pack(out, rows, count, words, last_row) : out;
}

const uint8_t *mt_batch_unpack(const uint8_t *in, int64_t *rows, size_t count, size_t words,
                               const int64_t *last_row)
{
    return count == MT_BATCH_ROWS ? unpack(in, rows, MT_BATCH_ROWS, words, last_row)
                                  : unpack(in, rows, count, words, last_row);
}
