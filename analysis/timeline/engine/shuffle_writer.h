/* Sorts a task's rows by address and key, and packs them into a shuffle's packets. */
#ifndef MT_TIMELINE_ENGINE_SHUFFLE_WRITER_H
#define MT_TIMELINE_ENGINE_SHUFFLE_WRITER_H

#include "timeline/engine/shuffle.h"

typedef struct {
    mt_shuffle *shuffle;
    int32_t from;
    uint32_t serial;
    size_t count, capacity;
    int64_t *rows;
    int32_t *addresses;
    struct mt_sorter *sorter;
} mt_shuffle_writer;

mt_status mt_shuffle_writer_open(mt_shuffle_writer *writer, mt_shuffle *shuffle);
void mt_shuffle_writer_flush(mt_shuffle_writer *writer);
void mt_shuffle_writer_close(mt_shuffle_writer *writer); /* without flushing; takes a zeroed one */

/* Each task flushes at its end, and has a `from` that no other task of this shuffle has. */
static inline void mt_shuffle_writer_begin(mt_shuffle_writer *writer, int32_t from)
{
    writer->from = from;
    writer->serial = 0;
}

/* The next so many rows, up to 1,024, stay where they are until more than those are added. */
static inline void mt_shuffle_writer_reserve(mt_shuffle_writer *writer, size_t rows)
{
    if (writer->count + rows > writer->capacity)
        mt_shuffle_writer_flush(writer);
}

static inline void *mt_shuffle_writer_add(mt_shuffle_writer *writer, int32_t address,
                                          size_t row_size)
{
    if (writer->count == writer->capacity)
        mt_shuffle_writer_flush(writer);
    writer->addresses[writer->count] = address;
    return (char *)writer->rows + writer->count++ * row_size;
}

/* A row of the shuffle's type, to fill in. */
#define mt_shuffle_add(writer, address, type)                                                      \
    ((type *)mt_shuffle_writer_add(writer, address, sizeof(type))) /* NOLINT */

#endif
