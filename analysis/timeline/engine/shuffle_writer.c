#include "timeline/engine/shuffle_writer.h"

#include <stdlib.h>
#include <string.h>

#include "timeline/engine/batch.h"

enum {
    FIRST_ROWS = 2048,
    MOST_ROWS = 1 << 17,
    MOST_INSERTED_ROWS = 64,
    FEWEST_PACKET_ROWS = 512,
    MOST_PACKETS_A_ROW = 4,
};

struct mt_sorter {
    uint32_t *counts; /* by address; zero between flushes */
    mt_keyed_row *items, *spare;
    uint8_t *packed;
    MT_ARRAY(mt_packet) packets;
};

static bool resize(void *pointer, size_t size)
{
    void *resized = realloc(*(void **)pointer, size);
    if (resized)
        *(void **)pointer = resized;
    return resized;
}

static bool make_room(mt_shuffle_writer *writer, size_t rows)
{
    struct mt_sorter *sorter = writer->sorter;
    size_t words = writer->shuffle->words;
    if (!resize(&writer->rows, rows * words * sizeof(int64_t)) ||
        !resize(&writer->addresses, rows * sizeof(int32_t)) ||
        !resize(&sorter->items, rows * sizeof(mt_keyed_row)) ||
        !resize(&sorter->spare, rows * sizeof(mt_keyed_row)) ||
        !resize(&sorter->packed, rows * words * 9 + MT_PACKET_SLACK))
        return false;
    writer->capacity = rows;
    return true;
}

mt_status mt_shuffle_writer_open(mt_shuffle_writer *writer, mt_shuffle *shuffle)
{
    *writer = (mt_shuffle_writer){.shuffle = shuffle, .sorter = calloc(1, sizeof *writer->sorter)};
    if (!writer->sorter ||
        !(writer->sorter->counts = calloc((size_t)shuffle->addresses, sizeof(uint32_t))) ||
        !make_room(writer, FIRST_ROWS))
        return mt_fail_memory();
    return MT_OK;
}

void mt_shuffle_writer_close(mt_shuffle_writer *writer)
{
    struct mt_sorter *sorter = writer->sorter;
    if (sorter) {
        free(sorter->counts);
        free(sorter->items);
        free(sorter->spare);
        free(sorter->packed);
        free(sorter->packets.rows);
    }
    free(sorter);
    free(writer->rows);
    free(writer->addresses);
    *writer = (mt_shuffle_writer){0};
}

static void insert_items(mt_keyed_row *items, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        mt_keyed_row item = items[next];
        size_t at = next;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

/* Stable, and linear on rows that are nearly in order, as most are. */
static void sort_items(mt_keyed_row *items, size_t count, mt_keyed_row *spare)
{
    if (count <= MOST_INSERTED_ROWS) {
        insert_items(items, count);
        return;
    }
    size_t ordered = 1, half = count / 2;
    while (ordered < count && items[ordered - 1].key <= items[ordered].key)
        ordered++;
    if (ordered >= count)
        return;
    if (ordered < half)
        sort_items(items, half, spare);
    sort_items(items + half, count - half, spare);
    size_t out = half;
    while (out > 0 && items[out - 1].key > items[half].key)
        out--;
    size_t moved = half - out, right = half;
    memcpy(spare, items + out, moved * sizeof *items);
    for (size_t left = 0; left < moved;)
        items[out++] =
            right < count && items[right].key < spare[left].key ? items[right++] : spare[left++];
}

static void reverse(mt_keyed_row *items, size_t count)
{
    for (size_t a = 0, b = count; a + 1 < b; a++, b--) {
        mt_keyed_row item = items[a];
        items[a] = items[b - 1];
        items[b - 1] = item;
    }
}

/* Rows that were added with mostly falling keys are sorted that way, and then turned round. */
static void sort_packet(mt_keyed_row *items, size_t count, mt_keyed_row *spare)
{
    if (items[0].key <= items[count - 1].key) {
        sort_items(items, count, spare);
        return;
    }
    for (size_t i = 0; i < count; i++)
        items[i].key = ~items[i].key;
    sort_items(items, count, spare);
    reverse(items, count);
    for (size_t first = 0, end; first < count; first = end) {
        int64_t key = items[first].key;
        for (end = first; end < count && items[end].key == key; end++)
            items[end].key = ~key;
        reverse(items + first, end - first); /* equal keys stay as they were added */
    }
}

/* Lists the packet, if all rows have one address. */
static bool group_as_one(mt_shuffle_writer *writer)
{
    struct mt_sorter *sorter = writer->sorter;
    const int32_t *addresses = writer->addresses;
    size_t count = writer->count, words = writer->shuffle->words;
    sorter->packets.count = 0;
    if (memcmp(addresses, addresses + 1, (count - 1) * sizeof *addresses) != 0 ||
        !mt_array_push(&sorter->packets))
        return false;
    sorter->packets.rows[0] = (mt_packet){.to = addresses[0], .rows = count};
    const int64_t *row = writer->rows;
    for (mt_keyed_row *item = sorter->items, *end = item + count; item < end; item++, row += words)
        *item = (mt_keyed_row){row[0], row};
    return true;
}

/* Lists a packet for each address in use, and puts their rows together in `items`. */
static bool group_rows(mt_shuffle_writer *writer)
{
    struct mt_sorter *sorter = writer->sorter;
    bool listed = true;
    sorter->packets.count = 0;
    for (size_t i = 0; i < writer->count; i++) {
        if (sorter->counts[writer->addresses[i]]++ > 0)
            continue;
        mt_packet *packet = mt_array_push(&sorter->packets);
        if (packet)
            packet->to = writer->addresses[i];
        listed &= packet != NULL;
    }
    if (!listed) {
        memset(sorter->counts, 0, (size_t)writer->shuffle->addresses * sizeof *sorter->counts);
        return false;
    }
    for (uint32_t p = 0, first = 0; p < sorter->packets.count; p++) {
        mt_packet *packet = &sorter->packets.rows[p];
        packet->rows = sorter->counts[packet->to];
        sorter->counts[packet->to] = first;
        first += packet->rows;
    }
    const int64_t *row = writer->rows;
    for (size_t i = 0, words = writer->shuffle->words; i < writer->count; i++, row += words)
        sorter->items[sorter->counts[writer->addresses[i]]++] = (mt_keyed_row){row[0], row};
    return true;
}

static void store_rows(mt_shuffle_writer *writer)
{
    struct mt_sorter *sorter = writer->sorter;
    mt_keyed_row *items = sorter->items;
    uint8_t *out = sorter->packed;
    for (size_t p = 0; p < sorter->packets.count; p++) {
        mt_packet *packet = &sorter->packets.rows[p];
        sorter->counts[packet->to] = 0;
        sort_packet(items, packet->rows, sorter->spare);
        packet->from = writer->from;
        packet->serial = writer->serial;
        packet->first_key = items[0].key;
        packet->offset = out - sorter->packed;
        out = mt_batches_pack(out, items, packet->rows, writer->shuffle->words);
        packet->size = (uint32_t)(out - sorter->packed - packet->offset);
        items += packet->rows;
    }
    writer->serial++;
    mt_shuffle_store(writer->shuffle, sorter->packets.rows, sorter->packets.count,
                     (mt_bytes){sorter->packed, (size_t)(out - sorter->packed)});
}

/* Longer packets keep their list short: while they are tiny, and once the list would outgrow the
 * writer itself. So both grow only as the square root of the rows. */
static bool should_grow(const mt_shuffle_writer *writer)
{
    return 2 * writer->count > writer->capacity && writer->capacity < MOST_ROWS &&
           (writer->count < writer->sorter->packets.count * FEWEST_PACKET_ROWS ||
            writer->shuffle->stored_packets > writer->capacity * MOST_PACKETS_A_ROW);
}

void mt_shuffle_writer_flush(mt_shuffle_writer *writer)
{
    if (writer->count == 0)
        return;
    if (group_as_one(writer) || group_rows(writer))
        store_rows(writer);
    else
        mt_shuffle_fail(writer->shuffle, mt_fail_memory());
    if (should_grow(writer))
        make_room(writer, 2 * writer->capacity);
    writer->count = 0;
}
