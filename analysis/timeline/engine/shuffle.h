/* How the merge's steps hand rows to each other, in bounded memory and across processes.
 *
 * A task gives rows to a writer, each with an address. They are sorted, packed into packets and
 * kept on a tape. After delivery a reader gives an address's rows by key; equal keys come by sender
 * and then as they were added. So what a task reads does not depend on the number of threads or
 * processes.
 *
 * A row is a struct of 64-bit words, the first of which is its key. It packs best if of two fields
 * in a word only the first varies. The first failure is kept and rows are lost from then on: check
 * mt_shuffle_status before trusting what was read. */
#ifndef MT_TIMELINE_ENGINE_SHUFFLE_H
#define MT_TIMELINE_ENGINE_SHUFFLE_H

#include <pthread.h>

#include "timeline/engine/scratch.h"
#include "timeline/engine/team.h"

typedef struct {
    int32_t to, from;
    uint32_t serial; /* rises with each packet of a sender */
    uint32_t rows, size;
    uint32_t is_copy; /* of another process's, and so never passed on */
    int64_t first_key;
    int64_t offset;
} mt_packet;

typedef struct {
    size_t words;
    int32_t addresses;
    int32_t first_sender;        /* of the next step that writes to it */
    bool by_sender;              /* each sender's rows are read apart */
    bool is_reread;              /* otherwise a packet is gone once it has been read or delivered */
    _Atomic size_t buffer_bytes; /* of its readers */
    _Atomic size_t stored_packets;
    pthread_mutex_t lock;
    MT_ARRAY(mt_packet) packets;
    mt_tape tape;
    mt_status status;
    char *failure;
} mt_shuffle;

void mt_shuffle_open(mt_shuffle *shuffle, size_t row_size, int32_t addresses, mt_scratch *scratch);
void mt_shuffle_close(mt_shuffle *shuffle); /* takes a closed or zeroed one too */
mt_status mt_shuffle_status(mt_shuffle *shuffle);

/* Keeps `status` and the thread's error text, if it is the first failure. */
void mt_shuffle_fail(mt_shuffle *shuffle, mt_status status);

/* Stores packets whose offsets point into `bytes`, which are copied. */
void mt_shuffle_store(mt_shuffle *shuffle, mt_packet *packets, size_t count, mt_bytes bytes);

/* Copies `size` bytes of a packet, from `offset` on. */
bool mt_shuffle_read(mt_shuffle *shuffle, const mt_packet *packet, size_t offset, void *bytes,
                     size_t size);

/* Makes this process's packets ready to be read. */
void mt_shuffle_sort(mt_shuffle *shuffle);

/* Moves the packets to the processes, and sorts: process p gets the addresses from firsts[p] up to
 * firsts[p + 1]. A shuffle that is reread is copied instead. The whole team calls these two. */
mt_status mt_shuffle_deliver(mt_shuffle *shuffle, const mt_team *team, const int32_t *firsts);
mt_status mt_shuffle_deliver_to(mt_shuffle *shuffle, const mt_team *team, int32_t process);

/* The sorted packets of an address. */
const mt_packet *mt_shuffle_packets(const mt_shuffle *shuffle, int32_t address, size_t *count);

#endif
