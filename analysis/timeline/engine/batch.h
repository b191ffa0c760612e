/* How rows of 64-bit words are packed, to about a fifth of their size. A batch of rows is stored
 * column by column: a byte that gives a shift and a width, then each word's difference from the row
 * before, without the low nibbles that are zero in all, and cut to that many bytes. A column that
 * does not change takes only the one byte. */
#ifndef MT_TIMELINE_ENGINE_BATCH_H
#define MT_TIMELINE_ENGINE_BATCH_H

#include <stddef.h>
#include <stdint.h>

enum {
    MT_MAX_ROW_WORDS = 10,
    MT_BATCH_ROWS = 16,
    MT_MAX_BATCH_BYTES = MT_MAX_ROW_WORDS * (1 + 8 * MT_BATCH_ROWS),
    MT_PACKET_SLACK = 8, /* bytes after the end that packing may write, and unpacking read */
};

typedef struct {
    int64_t key;
    const int64_t *row;
} mt_keyed_row;

/* Rows have at least two words. Takes at most 9 bytes a word. Returns the end. */
uint8_t *mt_batches_pack(uint8_t *out, const mt_keyed_row *rows, size_t count, size_t words);

/* Unpacks one batch. `last_row` is the one before it, or zeros; it may lie among `rows`. */
const uint8_t *mt_batch_unpack(const uint8_t *in, int64_t *rows, size_t count, size_t words,
                               const int64_t *last_row);

#endif
