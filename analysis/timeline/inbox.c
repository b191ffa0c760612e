/* Inboxes, which merge an address's packets by key. A packet is opened when its turn comes. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "timeline/mail.h"

enum {
    LARGE_BUFFER_BYTES = 32 << 10,
    ALL_LARGE_BYTES = 32 << 20, /* once a mail's open packets have this much, buffers are small */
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

mt_inbox mt_inbox_open(mt_mail *mail, int32_t address)
{
    size_t count;
    const mt_packet *first = mt_mail_packets(mail, address, &count);
    return (mt_inbox){.mail = mail, .next = first, .end = first ? first + count : NULL};
}

static void close_packet(mt_mail *mail, open_packet *open)
{
    mail->buffer_bytes -= open->buffer_bytes;
    free(open);
}

void mt_inbox_close(mt_inbox *inbox)
{
    for (size_t i = 0; i < inbox->open.count; i++)
        close_packet(inbox->mail, inbox->open.rows[i].item);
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
    open->refill_at = left > size ? open->buffer + open->buffer_bytes - MT_MAX_BATCH_BYTES : NULL;
    size = MIN(size, left);
    open->fetched_bytes += size;
    return mt_mail_read(mail, open->packet, open->fetched_bytes - size, open->buffer + kept, size);
}

/* Out of line, like open_next, since most turns only change between open packets. */
__attribute__((noinline)) static bool unpack_batch(mt_mail *mail, open_packet *open)
{
    size_t count = MIN(open->rows_left, MT_BATCH_ROWS);
    bool is_short = !open->at || (open->refill_at && open->at >= open->refill_at);
    if (count == 0 || (is_short && !refill(mail, open)))
        return false;
    open->at = mt_batch_unpack(open->at, open->rows, count, mail->words, open->end - mail->words);
    for (size_t ahead = 0; ahead < PREFETCHED_BYTES; ahead += CACHE_LINE_BYTES)
        __builtin_prefetch(open->at + ahead);
    open->rows_left -= count;
    open->row = open->rows;
    open->end = open->rows + count * mail->words;
    return true;
}

__attribute__((noinline)) static void open_next(mt_inbox *inbox)
{
    mt_mail *mail = inbox->mail;
    const mt_packet *packet = inbox->next++;
    size_t words = MIN(packet->rows, MT_BATCH_ROWS) * mail->words;
    size_t bytes = mail->buffer_bytes < ALL_LARGE_BYTES ? LARGE_BUFFER_BYTES : SMALL_BUFFER_BYTES;
    bytes = MIN(bytes, packet->size);
    open_packet *open = malloc(sizeof *open + words * sizeof(int64_t) + bytes + MT_PACKET_SLACK);
    if (open) {
        mail->buffer_bytes += bytes;
        *open = (open_packet){.end = open->rows + words,
                              .packet = packet,
                              .buffer = (uint8_t *)(open->rows + words),
                              .rows_left = packet->rows,
                              .buffer_bytes = bytes};
        memset(open->rows + words - mail->words, 0, mail->words * sizeof(int64_t));
        int64_t tie = (int64_t)packet->from << 32 | packet->serial;
        if (unpack_batch(mail, open) &&
            mt_heap_push(&inbox->open, (mt_heap_entry){packet->first_key, tie, open}))
            return;
        close_packet(mail, open);
    }
    mt_mail_fail(mail, mt_fail_memory());
}

/* Moves past the rows that were lent out. */
static void take_back(mt_inbox *inbox)
{
    mt_heap *heap = &inbox->open;
    open_packet *open = heap->rows[0].item;
    open->row = inbox->row;
    if (open->row == open->end && !unpack_batch(inbox->mail, open)) {
        mt_heap_pop(heap);
        close_packet(inbox->mail, open);
        return;
    }
    mt_heap_replace(heap, (mt_heap_entry){*open->row, heap->rows[0].tie, open});
}

const void *mt_inbox_turn(mt_inbox *inbox)
{
    mt_heap *heap = &inbox->open;
    if (heap->count)
        take_back(inbox);
    while (inbox->next != inbox->end &&
           (heap->count == 0 || inbox->next->first_key <= heap->rows[0].key))
        open_next(inbox);
    inbox->row = inbox->batch_end = NULL;
    if (heap->count == 0)
        return NULL;
    const open_packet *open = heap->rows[0].item;
    inbox->rival_key = inbox->next != inbox->end ? inbox->next->first_key : INT64_MAX;
    if (heap->count > 1)
        inbox->rival_key = MIN(inbox->rival_key, heap->rows[1].key);
    if (heap->count > 2)
        inbox->rival_key = MIN(inbox->rival_key, heap->rows[2].key);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the one freed before has left the heap */
    inbox->row = open->row + inbox->mail->words;
    inbox->batch_end = open->end;
    return open->row;
}
