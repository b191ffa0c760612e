#include "timeline/engine/shuffle_reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "timeline/engine/batch.h"

enum {
    LARGE_BUFFER_BYTES = 32 << 10,
    ALL_LARGE_BYTES =
        32 << 20, /* once a shuffle's open packets have this much, buffers are small */
    SMALL_BUFFER_BYTES = 2 * MT_MAX_BATCH_BYTES,
    CACHE_LINE_BYTES = 64,
    PREFETCHED_BYTES = 4 * CACHE_LINE_BYTES, /* about a batch */
};

/* A packet is read through a buffer, which follows the rows. */
typedef struct {
    const int64_t *row, *end; /* what is left of the batch */
    const mt_packet *packet;
    const uint8_t *at;
    const uint8_t *refill_at; /* NULL once the rest is in memory */
    uint8_t *buffer;
    uint32_t rows_left, fetched_bytes, buffer_bytes;
    int64_t rows[];
} open_packet;

mt_shuffle_reader mt_shuffle_reader_open(mt_shuffle *shuffle, int32_t address)
{
    size_t count;
    const mt_packet *first = mt_shuffle_packets(shuffle, address, &count);
    return (mt_shuffle_reader){
        .shuffle = shuffle, .next = first, .end = first ? first + count : NULL};
}

static void close_packet(mt_shuffle *shuffle, open_packet *open)
{
    shuffle->buffer_bytes -= open->buffer_bytes;
    free(open);
}

void mt_shuffle_reader_close(mt_shuffle_reader *reader)
{
    for (size_t i = 0; i < reader->open.count; i++)
        close_packet(reader->shuffle, reader->open.rows[i].item);
    free(reader->open.rows);
    *reader = (mt_shuffle_reader){0};
}

static bool refill(mt_shuffle *shuffle, open_packet *open)
{
    size_t kept = open->at ? (size_t)(open->buffer + open->buffer_bytes - open->at) : 0;
    size_t size = open->buffer_bytes - kept, left = open->packet->size - open->fetched_bytes;
    if (kept)
        memmove(open->buffer, open->at, kept);
    open->at = open->buffer;
    open->refill_at = left > size ? open->buffer + open->buffer_bytes - MT_MAX_BATCH_BYTES : NULL;
    size = MIN(size, left);
    open->fetched_bytes += size;
    return mt_shuffle_read(shuffle, open->packet, open->fetched_bytes - size, open->buffer + kept,
                           size);
}

/* Out of line, like open_next, since most turns only change between open packets. */
__attribute__((noinline)) static bool unpack_batch(mt_shuffle *shuffle, open_packet *open)
{
    size_t count = MIN(open->rows_left, MT_BATCH_ROWS);
    bool is_short = !open->at || (open->refill_at && open->at >= open->refill_at);
    if (count == 0 || (is_short && !refill(shuffle, open)))
        return false;
    open->at =
        mt_batch_unpack(open->at, open->rows, count, shuffle->words, open->end - shuffle->words);
    for (size_t ahead = 0; ahead < PREFETCHED_BYTES; ahead += CACHE_LINE_BYTES)
        __builtin_prefetch(open->at + ahead);
    open->rows_left -= count;
    open->row = open->rows;
    open->end = open->rows + count * shuffle->words;
    return true;
}

__attribute__((noinline)) static void open_next(mt_shuffle_reader *reader)
{
    mt_shuffle *shuffle = reader->shuffle;
    const mt_packet *packet = reader->next++;
    size_t words = MIN(packet->rows, MT_BATCH_ROWS) * shuffle->words;
    size_t bytes =
        shuffle->buffer_bytes < ALL_LARGE_BYTES ? LARGE_BUFFER_BYTES : SMALL_BUFFER_BYTES;
    bytes = MIN(bytes, packet->size);
    open_packet *open = malloc(sizeof *open + words * sizeof(int64_t) + bytes + MT_PACKET_SLACK);
    if (open) {
        shuffle->buffer_bytes += bytes;
        *open = (open_packet){.end = open->rows + words,
                              .packet = packet,
                              .buffer = (uint8_t *)(open->rows + words),
                              .rows_left = packet->rows,
                              .buffer_bytes = bytes};
        memset(open->rows + words - shuffle->words, 0, shuffle->words * sizeof(int64_t));
        int64_t tie = (int64_t)packet->from << 32 | packet->serial;
        if (unpack_batch(shuffle, open) &&
            mt_heap_push(&reader->open, (mt_heap_entry){packet->first_key, tie, open}))
            return;
        close_packet(shuffle, open);
    }
    mt_shuffle_fail(shuffle, mt_fail_memory());
}

/* Moves past the rows that were lent out. */
static void take_back(mt_shuffle_reader *reader)
{
    mt_heap *heap = &reader->open;
    open_packet *open = heap->rows[0].item;
    open->row = reader->row;
    if (open->row == open->end && !unpack_batch(reader->shuffle, open)) {
        mt_heap_pop(heap);
        close_packet(reader->shuffle, open);
        return;
    }
    mt_heap_replace(heap, (mt_heap_entry){*open->row, heap->rows[0].tie, open});
}

const void *mt_shuffle_reader_turn(mt_shuffle_reader *reader)
{
    mt_heap *heap = &reader->open;
    if (heap->count)
        take_back(reader);
    while (reader->next != reader->end &&
           (heap->count == 0 || reader->next->first_key <= heap->rows[0].key))
        open_next(reader);
    reader->row = reader->batch_end = NULL;
    if (heap->count == 0)
        return NULL;
    const open_packet *open = heap->rows[0].item;
    reader->rival_key = reader->next != reader->end ? reader->next->first_key : INT64_MAX;
    if (heap->count > 1)
        reader->rival_key = MIN(reader->rival_key, heap->rows[1].key);
    if (heap->count > 2)
        reader->rival_key = MIN(reader->rival_key, heap->rows[2].key);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the one freed before has left the heap */
    reader->row = open->row + reader->shuffle->words;
    reader->batch_end = open->end;
    return open->row;
}

mt_status mt_shuffle_senders_open(mt_shuffle_senders *senders, mt_shuffle *shuffle, int32_t address)
{
    size_t count;
    const mt_packet *packets = mt_shuffle_packets(shuffle, address, &count);
    *senders = (mt_shuffle_senders){0};
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first; end < count && packets[end].from == packets[first].from;)
            end++;
        mt_shuffle_sender *added = mt_array_push(senders);
        if (!added)
            return mt_fail_memory();
        *added = (mt_shuffle_sender){
            packets[first].from,
            {.shuffle = shuffle, .next = packets + first, .end = packets + end}};
    }
    return MT_OK;
}

void mt_shuffle_senders_close(mt_shuffle_senders *senders)
{
    for (size_t i = 0; i < senders->count; i++)
        mt_shuffle_reader_close(&senders->rows[i].reader);
    free(senders->rows);
}
