/* How the merge's steps hand rows to each other, in bounded memory and across processes.
 *
 * A task puts rows in an outbox, each with an address. They are sorted, packed into packets and
 * kept on a tape. After delivery an inbox gives an address's
 * rows by key; equal keys come by sender and then as they were added. So what a task reads does not
 * depend on the number of threads or processes.
 *
 * A row is a struct of 64-bit words, the first of which is its key. The first failure is kept and
 * rows are lost from then on: check mt_mail_status before trusting what was read. */
#ifndef MT_TIMELINE_MAIL_H
#define MT_TIMELINE_MAIL_H

#include <pthread.h>

#include "base/heap.h"
#include "timeline/batch.h"
#include "timeline/engine/team.h"
#include "timeline/scratch.h"

typedef struct {
    int32_t to, from;
    uint32_t serial; /* rises with each packet of a sender */
    uint32_t rows, size;
    int64_t first_key;
    int64_t offset;
} mt_packet;

typedef struct {
    size_t words;
    int32_t addresses;
    bool by_sender;              /* each sender's rows are read apart */
    bool is_reread;              /* otherwise a packet is gone once it has been read or delivered */
    _Atomic size_t buffer_bytes; /* of its inboxes */
    pthread_mutex_t lock;
    MT_ARRAY(mt_packet) packets;
    mt_tape tape;
    mt_status status;
    char *failure;
} mt_mail;

void mt_mail_open(mt_mail *mail, size_t row_size, int32_t addresses, mt_scratch *scratch);
void mt_mail_close(mt_mail *mail); /* takes a closed or zeroed one too */
mt_status mt_mail_status(mt_mail *mail);

/* Keeps `status` and the thread's error text, if it is the first failure. */
void mt_mail_fail(mt_mail *mail, mt_status status);

/* Stores packets whose offsets point into `bytes`, which are copied. */
void mt_mail_post(mt_mail *mail, mt_packet *packets, size_t count, mt_bytes bytes);

/* Copies `size` bytes of a packet, from `offset` on. */
bool mt_mail_read(mt_mail *mail, const mt_packet *packet, size_t offset, void *bytes, size_t size);

/* Makes this process's packets ready to be read. */
void mt_mail_sort(mt_mail *mail);

/* Moves each packet to the process owners[address], and sorts. A mail that is reread is copied
 * instead. The whole team calls it. */
mt_status mt_mail_deliver(mt_mail *mail, const mt_team *team, const int32_t *owners);

/* The sorted packets of an address. */
const mt_packet *mt_mail_packets(const mt_mail *mail, int32_t address, size_t *count);

typedef struct {
    mt_mail *mail;
    int32_t from;
    uint32_t serial;
    size_t count, capacity;
    int64_t *rows;
    int32_t *addresses;
    struct mt_sorter *sorter;
} mt_outbox;

mt_status mt_outbox_open(mt_outbox *outbox, mt_mail *mail);
void mt_outbox_flush(mt_outbox *outbox);
void mt_outbox_close(mt_outbox *outbox); /* without flushing; takes a zeroed one too */

/* Each task flushes at its end, and has a `from` that no other task of this mail has. */
static inline void mt_outbox_begin(mt_outbox *outbox, int32_t from)
{
    outbox->from = from;
    outbox->serial = 0;
}

/* A row to fill in. */
static inline void *mt_outbox_add(mt_outbox *outbox, int32_t address)
{
    if (outbox->count == outbox->capacity)
        mt_outbox_flush(outbox);
    outbox->addresses[outbox->count] = address;
    return &outbox->rows[outbox->count++ * outbox->mail->words];
}

typedef struct {
    mt_mail *mail;
    const mt_packet *next, *end; /* those not yet opened */
    mt_heap open;
    /* The first open packet's next rows come straight out, while their keys are below the rival's.
     */
    const int64_t *row, *batch_end;
    int64_t rival_key;
} mt_inbox;

mt_inbox mt_inbox_open(mt_mail *mail, int32_t address);

const void *mt_inbox_turn(mt_inbox *inbox);

/* The next row, good until the next call; NULL at the end. */
static inline const void *mt_inbox_next(mt_inbox *inbox)
{
    const int64_t *row = inbox->row;
    if (row == inbox->batch_end || *row >= inbox->rival_key)
        return mt_inbox_turn(inbox);
    inbox->row += inbox->mail->words;
    return row;
}

void mt_inbox_close(mt_inbox *inbox);

#endif
