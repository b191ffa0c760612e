/* Merges an address's packets by key. A packet is opened when its turn comes. */
#ifndef MT_TIMELINE_ENGINE_SHUFFLE_READER_H
#define MT_TIMELINE_ENGINE_SHUFFLE_READER_H

#include "base/heap.h"
#include "timeline/engine/shuffle.h"

typedef struct {
    mt_shuffle *shuffle;
    const mt_packet *next, *end; /* those not yet opened */
    mt_heap open;
    /* The first open packet's rows come straight out, while their keys are below the rival's. */
    const int64_t *row, *batch_end;
    int64_t rival_key;
} mt_shuffle_reader;

mt_shuffle_reader mt_shuffle_reader_open(mt_shuffle *shuffle, int32_t address);
void mt_shuffle_reader_close(mt_shuffle_reader *reader);

const void *mt_shuffle_reader_turn(mt_shuffle_reader *reader);

static inline const void *mt_shuffle_reader_next(mt_shuffle_reader *reader, size_t row_size)
{
    const int64_t *row = reader->row;
    if (row == reader->batch_end || *row >= reader->rival_key)
        return mt_shuffle_reader_turn(reader);
    reader->row += row_size / sizeof *row;
    return row;
}

/* The next row, of the shuffle's type and good until the next call; NULL at the end. */
#define mt_shuffle_next(reader, type)                                                              \
    ((const type *)mt_shuffle_reader_next(reader, sizeof(type))) /* NOLINT */

/* For a shuffle that is read by sender. */
typedef struct {
    int32_t sender;
    mt_shuffle_reader reader;
} mt_shuffle_sender;
typedef MT_ARRAY(mt_shuffle_sender) mt_shuffle_senders;

/* A reader for each of the address's senders, in order. Close them also on failure. */
mt_status mt_shuffle_senders_open(mt_shuffle_senders *senders, mt_shuffle *shuffle,
                                  int32_t address);
void mt_shuffle_senders_close(mt_shuffle_senders *senders);

#endif
