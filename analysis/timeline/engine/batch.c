#include "timeline/engine/batch.h"

#include <endian.h>
#include <string.h>

#include "base/inline.h"

/* These are inlined several times, so that the loops of a full batch are unrolled. */

typedef uint64_t word_pair __attribute__((vector_size(16)));

/* The changes of words `w` and `w + 1` from row to row. Gives for each a summary, whose highest bit
 * is that of the widest change's sign, and whose lowest is the lowest of any change. */
MT_INLINE word_pair find_changes(const mt_keyed_row *rows, size_t count, const int64_t *last_row,
                                 size_t w, word_pair *changes)
{
    word_pair before, bits = {0};
    memcpy(&before, last_row + w, sizeof before);
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++) {
        word_pair pair;
        memcpy(&pair, rows[i].row + w, sizeof pair);
        word_pair change = changes[i] = pair - before;
        bits |= change ^ change << 1;
        before = pair;
    }
    return bits;
}

MT_INLINE uint8_t *pack(uint8_t *out, const mt_keyed_row *rows, size_t count, size_t words,
                        const int64_t *last_row)
{
    word_pair changes[MT_BATCH_ROWS], summaries = {0};
    for (size_t w = 0, first = 0; w < words; w++) {
        if (w % 2 == 0) {
            first = w + 1 < words ? w : w - 1;
            summaries = find_changes(rows, count, last_row, first, changes);
        }
        uint64_t bits = summaries[w - first];
        if (bits == 0) {
            *out++ = 0;
            continue;
        }
        int shift = __builtin_ctzll(bits) / 4 * 4;
        int width = (63 - __builtin_clzll(bits) - shift) / 8 + 1;
        *out++ = (uint8_t)(shift / 4 << 4 | width);
#pragma GCC unroll 16
        for (size_t i = 0; i < count; i++, out += width)
            memcpy(out, &(uint64_t){htole64(changes[i][w - first] >> shift)}, sizeof(uint64_t));
    }
    return out;
}

MT_INLINE void unpack_column(const uint8_t *in, size_t width, uint64_t scale, int64_t *cell,
                             size_t count, size_t words, uint64_t word)
{
    size_t unused_bits = (64 - 8 * width) % 64;
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++, cell += words, in += width) {
        uint64_t change;
        memcpy(&change, in, sizeof change);
        if (width)
            word += (uint64_t)((int64_t)(le64toh(change) << unused_bits) >> unused_bits) * scale;
        *cell = (int64_t)word;
    }
}

/* The usual widths are given as constants, which halves the instructions. */
MT_INLINE const uint8_t *unpack(const uint8_t *in, int64_t *rows, size_t count, size_t words,
                                const int64_t *last_row)
{
    for (size_t w = 0; w < words; w++) {
        size_t width = *in % 16;
        uint64_t scale = UINT64_C(1) << *in++ / 16 * 4, word = (uint64_t)last_row[w];
        if (width == 0)
            unpack_column(in, 0, scale, &rows[w], count, words, word);
        else if (width == 1)
            unpack_column(in, 1, scale, &rows[w], count, words, word);
        else if (width == 2)
            unpack_column(in, 2, scale, &rows[w], count, words, word);
        else if (width == 3)
            unpack_column(in, 3, scale, &rows[w], count, words, word);
        else
            unpack_column(in, width, scale, &rows[w], count, words, word);
        in += width * count;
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
