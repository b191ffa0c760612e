/* Outboxes, which sort rows and pack them into packets, and inboxes, which merge packets.
 *
 * A packed row is a nibble per word, giving a length in bytes, and then each word's difference from
 * the row before, with its sign in the lowest bit. That takes about a fifth of the room. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>

#include "model/timeline/mail.h"

enum {
    FIRST_ROWS = 2048,
    MOST_ROWS = 1 << 18,
    FEWEST_PACKET_ROWS =
        512, /* on average; or the outbox grows, to keep the list of packets short */
    MOST_PACKED_BYTES = MT_MAX_ROW_WORDS * 9,
    ALL_BUFFER_BYTES = 256 << 20, /* if every packet of a mail were open at once */
    SMALLEST_BUFFER_BYTES = 256,
    LARGEST_BUFFER_BYTES = 16384,
};

typedef struct {
    int64_t key;
    const int64_t *row;
} sort_item;

struct mt_sorter {
    uint32_t *counts; /* by address; zero between flushes */
    sort_item *items, *spare;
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

static bool make_room(mt_outbox *outbox, size_t rows)
{
    struct mt_sorter *sorter = outbox->sorter;
    size_t words = outbox->mail->words;
    if (!resize(&outbox->rows, rows * words * sizeof(int64_t)) ||
        !resize(&outbox->addresses, rows * sizeof(int32_t)) ||
        !resize(&sorter->items, rows * sizeof(sort_item)) ||
        !resize(&sorter->spare, rows * sizeof(sort_item)) ||
        !resize(&sorter->packed, rows * words * 9 + MT_PACKET_SLACK))
        return false;
    outbox->capacity = rows;
    return true;
}

mt_status mt_outbox_open(mt_outbox *outbox, mt_mail *mail)
{
    *outbox = (mt_outbox){.mail = mail, .sorter = calloc(1, sizeof *outbox->sorter)};
    if (!outbox->sorter ||
        !(outbox->sorter->counts = calloc((size_t)mail->addresses, sizeof(uint32_t))) ||
        !make_room(outbox, FIRST_ROWS))
        return mt_fail_memory();
    return MT_OK;
}

void mt_outbox_close(mt_outbox *outbox)
{
    struct mt_sorter *sorter = outbox->sorter;
    if (sorter) {
        free(sorter->counts);
        free(sorter->items);
        free(sorter->spare);
        free(sorter->packed);
        free(sorter->packets.rows);
    }
    free(sorter);
    free(outbox->rows);
    free(outbox->addresses);
    *outbox = (mt_outbox){0};
}

/* Stable, and linear on rows that are nearly in order, as most are. */
static void sort_items(sort_item *items, size_t count, sort_item *spare)
{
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

/* Rows that were added with falling keys are turned round first. */
static void sort_packet(sort_item *items, size_t count, sort_item *spare)
{
    for (size_t first = 0, last; first < count; first = last + 1) {
        for (last = first; last + 1 < count && items[last + 1].key < items[last].key;)
            last++;
        for (size_t a = first, b = last; a < b; a++, b--) {
            sort_item item = items[a];
            items[a] = items[b];
            items[b] = item;
        }
    }
    sort_items(items, count, spare);
}

static inline __attribute__((always_inline)) uint8_t *
pack_rows_of(uint8_t *out, const sort_item *items, size_t count, size_t words)
{
    static const int64_t zeros[MT_MAX_ROW_WORDS];
    const int64_t *before = zeros;
    for (size_t i = 0; i < count; i++) {
        const int64_t *row = items[i].row;
        uint8_t *head = out;
        out += (words + 1) / 2;
        unsigned lengths = 0;
#pragma GCC unroll 10
        for (size_t w = 0; w < words; w++) {
            uint64_t change = (uint64_t)row[w] - (uint64_t)before[w];
            change = change << 1 ^ (uint64_t)((int64_t)change >> 63);
            unsigned length = change ? (unsigned)(63 ^ __builtin_clzll(change)) / 8 + 1 : 0;
            change = htole64(change);
            memcpy(out, &change, sizeof change);
            out += length;
            lengths = w % 2 ? lengths | length << 4 : length;
            if (w % 2 || w + 1 == words)
                head[w / 2] = (uint8_t)lengths;
        }
        before = row;
    }
    return out;
}

static inline __attribute__((always_inline)) const uint8_t *
unpack_row_of(const uint8_t *in, int64_t *row, size_t words)
{
    static const uint64_t masks[16] = {0,          0xff,         0xffff,         0xffffff,
                                       0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff,
                                       UINT64_MAX};
    uint64_t lengths, change;
    memcpy(&lengths, in, sizeof lengths);
    lengths = le64toh(lengths);
    in += (words + 1) / 2;
#pragma GCC unroll 10
    for (size_t w = 0; w < words; w++, lengths >>= 4) {
        memcpy(&change, in, sizeof change);
        change = le64toh(change) & masks[lengths & 15];
        in += lengths & 15;
        row[w] = (int64_t)((uint64_t)row[w] + (change >> 1 ^ -(change & 1)));
    }
    return in;
}

/* The commonest widths get code of their own, with the loop unrolled. */
#define BY_WIDTH(words, function, ...)                                                             \
    ((words) == 5   ? function(__VA_ARGS__, 5)                                                     \
     : (words) == 6 ? function(__VA_ARGS__, 6)                                                     \
     : (words) == 9 ? function(__VA_ARGS__, 9)                                                     \
     : (words) == 3 ? function(__VA_ARGS__, 3)                                                     \
                    : function(__VA_ARGS__, words))

/* Lists a packet for each address in use, and puts their rows together in `items`. */
static bool group_rows(mt_outbox *outbox)
{
    struct mt_sorter *sorter = outbox->sorter;
    bool listed = true;
    sorter->packets.count = 0;
    for (size_t i = 0; i < outbox->count; i++) {
        if (sorter->counts[outbox->addresses[i]]++ > 0)
            continue;
        mt_packet *packet = mt_array_push(&sorter->packets);
        if (packet)
            packet->to = outbox->addresses[i];
        listed &= packet != NULL;
    }
    if (!listed) {
        memset(sorter->counts, 0, (size_t)outbox->mail->addresses * sizeof *sorter->counts);
        return false;
    }
    for (uint32_t p = 0, first = 0; p < sorter->packets.count; p++) {
        mt_packet *packet = &sorter->packets.rows[p];
        packet->rows = sorter->counts[packet->to];
        sorter->counts[packet->to] = first;
        first += packet->rows;
    }
    const int64_t *row = outbox->rows;
    for (size_t i = 0, words = outbox->mail->words; i < outbox->count; i++, row += words)
        sorter->items[sorter->counts[outbox->addresses[i]]++] = (sort_item){row[0], row};
    return true;
}

static void post_rows(mt_outbox *outbox)
{
    struct mt_sorter *sorter = outbox->sorter;
    sort_item *items = sorter->items;
    uint8_t *out = sorter->packed;
    for (size_t p = 0; p < sorter->packets.count; p++) {
        mt_packet *packet = &sorter->packets.rows[p];
        sorter->counts[packet->to] = 0;
        sort_packet(items, packet->rows, sorter->spare);
        packet->from = outbox->from;
        packet->serial = outbox->serial;
        packet->first_key = items[0].key;
        packet->offset = out - sorter->packed;
        out = BY_WIDTH(outbox->mail->words, pack_rows_of, out, items, packet->rows);
        packet->size = (uint32_t)(out - sorter->packed - packet->offset);
        items += packet->rows;
    }
    outbox->serial++;
    mt_mail_post(outbox->mail, sorter->packets.rows, sorter->packets.count,
                 (mt_bytes){sorter->packed, (size_t)(out - sorter->packed)});
}

void mt_outbox_flush(mt_outbox *outbox)
{
    if (outbox->count == 0)
        return;
    if (group_rows(outbox))
        post_rows(outbox);
    else
        mt_mail_fail(outbox->mail, mt_fail_memory());
    if (outbox->count == outbox->capacity && outbox->capacity < MOST_ROWS &&
        outbox->count < outbox->sorter->packets.count * FEWEST_PACKET_ROWS)
        make_room(outbox, 2 * outbox->capacity);
    outbox->count = 0;
}

/* A packet that is being read. One in the file comes through `buffer`. */
typedef struct {
    int64_t row[MT_MAX_ROW_WORDS];
    const uint8_t *at;
    const uint8_t *refill_at; /* NULL once the rest is in memory */
    uint32_t rows_left, fetched_bytes, buffer_bytes;
    const mt_packet *packet;
    uint8_t buffer[];
} open_packet;

mt_inbox mt_inbox_open(mt_mail *mail, int32_t address)
{
    size_t count;
    const mt_packet *first = mt_mail_packets(mail, address, &count);
    return (mt_inbox){.mail = mail, .next = first, .end = first ? first + count : NULL};
}

void mt_inbox_close(mt_inbox *inbox)
{
    for (size_t i = 0; i < inbox->open.count; i++)
        free(inbox->open.rows[i].item);
    free(inbox->open.rows);
    *inbox = (mt_inbox){0};
}

static bool refill(mt_mail *mail, open_packet *open)
{
    size_t kept = open->at ? (size_t)(open->buffer + open->buffer_bytes - open->at) : 0;
    size_t size = open->buffer_bytes - kept, left = open->packet->size - open->fetched_bytes;
    if (kept)
        memmove(open->buffer, open->at, kept);
    open->at = open->buffer;
    open->refill_at = left > size ? open->buffer + open->buffer_bytes - MOST_PACKED_BYTES : NULL;
    size = left < size ? left : size;
    open->fetched_bytes += size;
    return mt_mail_read(mail, open->packet, open->fetched_bytes - size, open->buffer + kept, size);
}

static inline bool advance(mt_mail *mail, open_packet *open)
{
    if (open->rows_left == 0 ||
        (open->refill_at && open->at >= open->refill_at && !refill(mail, open)))
        return false;
    open->rows_left--;
    open->at = BY_WIDTH(mail->words, unpack_row_of, open->at, open->row);
    return true;
}

static size_t buffer_bytes_for(const mt_mail *mail, const mt_packet *packet)
{
    size_t bytes = ALL_BUFFER_BYTES / mail->packets.count;
    bytes = bytes < SMALLEST_BUFFER_BYTES ? SMALLEST_BUFFER_BYTES : bytes;
    bytes = bytes > LARGEST_BUFFER_BYTES ? LARGEST_BUFFER_BYTES : bytes;
    return bytes < packet->size ? bytes : packet->size;
}

static __attribute__((noinline)) void open_next(mt_inbox *inbox)
{
    const mt_packet *packet = inbox->next++;
    size_t bytes = packet->data ? 0 : buffer_bytes_for(inbox->mail, packet);
    open_packet *open = calloc(1, sizeof *open + bytes + MT_PACKET_SLACK);
    mt_heap_entry entry = {packet->first_key, (int64_t)packet->from << 32 | packet->serial, open};
    if (open) {
        *open = (open_packet){
            .at = packet->data, .rows_left = packet->rows, .buffer_bytes = bytes, .packet = packet};
        if ((packet->data || refill(inbox->mail, open)) && advance(inbox->mail, open) &&
            mt_heap_push(&inbox->open, entry))
            return;
    }
    free(open);
    mt_mail_fail(inbox->mail, mt_fail_memory());
}

const void *mt_inbox_next(mt_inbox *inbox)
{
    mt_heap *heap = &inbox->open;
    if (heap->count) {
        open_packet *given = heap->rows[0].item;
        if (advance(inbox->mail, given)) {
            heap->rows[0].key = given->row[0];
            if (heap->count > 1)
                mt_heap_sink(heap);
        } else {
            mt_heap_pop(heap);
            free(given);
        }
    }
    while (inbox->next != inbox->end &&
           (heap->count == 0 || inbox->next->first_key <= heap->rows[0].key))
        open_next(inbox);
    return heap->count ? ((open_packet *)heap->rows[0].item)->row : NULL; /* NOLINT: popped */
}
