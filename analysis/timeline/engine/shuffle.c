/* Where packets are kept, and how they travel between processes. */
#include "timeline/engine/shuffle.h"

#include <stdlib.h>
#include <string.h>

#include "base/bisect.h"

/* What the root may be sent in one round of a delivery, and the most that a process sends. */
enum { ROUND_BYTES = 64 << 20, ROUND_SHARE_BYTES = 1 << 20 };

void mt_shuffle_open(mt_shuffle *shuffle, size_t row_size, int32_t addresses, mt_scratch *scratch)
{
    *shuffle = (mt_shuffle){
        .words = row_size / sizeof(int64_t), .addresses = addresses, .tape.scratch = scratch};
    pthread_mutex_init(&shuffle->lock, NULL);
}

void mt_shuffle_close(mt_shuffle *shuffle)
{
    if (shuffle->words == 0)
        return;
    mt_tape_close(&shuffle->tape);
    free(shuffle->packets.rows);
    free(shuffle->failure);
    pthread_mutex_destroy(&shuffle->lock);
    *shuffle = (mt_shuffle){0};
}

/* Under the lock. */
static void keep_failure(mt_shuffle *shuffle, mt_status status)
{
    if (shuffle->status == MT_OK && status != MT_OK) {
        shuffle->status = status;
        shuffle->failure = strdup(mt_error_text());
    }
}

void mt_shuffle_fail(mt_shuffle *shuffle, mt_status status)
{
    pthread_mutex_lock(&shuffle->lock);
    keep_failure(shuffle, status);
    pthread_mutex_unlock(&shuffle->lock);
}

mt_status mt_shuffle_status(mt_shuffle *shuffle)
{
    pthread_mutex_lock(&shuffle->lock);
    mt_status status = shuffle->status;
    if (status != MT_OK)
        mt_error_set("%s", shuffle->failure ? shuffle->failure : "out of memory");
    pthread_mutex_unlock(&shuffle->lock);
    return status;
}

/* Under the lock. Packets are listed only once their bytes are there. */
static mt_status store(mt_shuffle *shuffle, const mt_packet *packets, size_t count, mt_bytes bytes)
{
    int64_t offset = shuffle->tape.size;
    MT_TRY(mt_tape_append(&shuffle->tape, bytes.data, bytes.size));
    for (size_t i = 0; i < count; i++) {
        mt_packet *listed = mt_array_push(&shuffle->packets);
        if (!listed)
            return mt_fail_memory();
        *listed = packets[i];
        listed->offset += offset;
    }
    shuffle->stored_packets += count;
    return MT_OK;
}

void mt_shuffle_store(mt_shuffle *shuffle, mt_packet *packets, size_t count, mt_bytes bytes)
{
    pthread_mutex_lock(&shuffle->lock);
    if (shuffle->status == MT_OK)
        keep_failure(shuffle, store(shuffle, packets, count, bytes));
    pthread_mutex_unlock(&shuffle->lock);
}

bool mt_shuffle_read(mt_shuffle *shuffle, const mt_packet *packet, size_t offset, void *bytes,
                     size_t size)
{
    mt_status status = mt_tape_read(&shuffle->tape, packet->offset + (int64_t)offset, bytes, size);
    if (status != MT_OK)
        mt_shuffle_fail(shuffle, status);
    else if (!shuffle->is_reread)
        mt_tape_spend(&shuffle->tape, packet->offset + (int64_t)offset, size);
    return status == MT_OK;
}

static int compare_packets(const void *left, const void *right, void *by_sender)
{
    const mt_packet *a = left, *b = right;
    if (a->to != b->to)
        return a->to < b->to ? -1 : 1;
    if (a->first_key != b->first_key && !(*(bool *)by_sender && a->from != b->from))
        return a->first_key < b->first_key ? -1 : 1;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

void mt_shuffle_sort(mt_shuffle *shuffle)
{
    if (shuffle->packets.count)
        qsort_r(shuffle->packets.rows, shuffle->packets.count, sizeof(mt_packet), compare_packets,
                &shuffle->by_sender);
}

static size_t count_before(const mt_shuffle *shuffle, int64_t address)
{
    return MT_BISECT(i, 0, shuffle->packets.count, shuffle->packets.rows[i].to < address);
}

const mt_packet *mt_shuffle_packets(const mt_shuffle *shuffle, int32_t address, size_t *count)
{
    size_t first = count_before(shuffle, address);
    *count = count_before(shuffle, (int64_t)address + 1) - first;
    return *count ? &shuffle->packets.rows[first] : NULL;
}

/* A round's message to a process is this, its packets, and then their bytes. */
typedef struct {
    uint64_t packets, more;
} round_head;

typedef struct {
    mt_shuffle *shuffle;
    const mt_team *team;
    const int32_t *firsts; /* or NULL, and all goes to this one: */
    int32_t only_process;
    size_t next, end; /* the packets that were here at first, and how far sending has come */
    mt_bytes *out, *in;
    round_head *heads;
    size_t *filled_bytes;
} delivery;

static int32_t owner_of(const delivery *trip, const mt_packet *packet)
{
    if (packet->is_copy)
        return trip->team->process;
    if (!trip->firsts)
        return trip->only_process;
    int32_t low = 0, high = trip->team->processes - 1;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (trip->firsts[middle + 1] <= packet->to)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Sizes the round's messages, and returns the packet after its last. */
static size_t plan_round(delivery *trip)
{
    const mt_team *team = trip->team;
    size_t share = ROUND_BYTES / (size_t)team->processes, total = 0, last = trip->next;
    for (int32_t p = 0; p < team->processes; p++) {
        trip->heads[p] = (round_head){0};
        trip->out[p].size = sizeof(round_head);
        trip->filled_bytes[p] = 0;
    }
    for (; last < trip->end && total <= share && total <= ROUND_SHARE_BYTES; last++) {
        const mt_packet *packet = &trip->shuffle->packets.rows[last];
        int32_t owner = owner_of(trip, packet);
        if (owner == team->process)
            continue;
        trip->heads[owner].packets++;
        trip->out[owner].size += sizeof *packet + packet->size;
        total += sizeof *packet + packet->size;
    }
    return last;
}

static void fill_round(delivery *trip, size_t last)
{
    for (int32_t p = 0; p < trip->team->processes; p++) {
        round_head *head = trip->out[p].data = malloc(trip->out[p].size);
        if (head) {
            *head = (round_head){.more = last < trip->end};
        } else {
            mt_shuffle_fail(trip->shuffle, mt_fail_memory());
            trip->out[p].size = 0;
        }
    }
    for (; trip->next < last; trip->next++) {
        const mt_packet *packet = &trip->shuffle->packets.rows[trip->next];
        int32_t owner = owner_of(trip, packet);
        round_head *head = trip->out[owner].data;
        if (owner == trip->team->process || !head)
            continue;
        mt_packet *list = (mt_packet *)(head + 1), *sent = &list[head->packets++];
        *sent = *packet;
        sent->is_copy = trip->shuffle->is_reread;
        sent->offset = (int64_t)trip->filled_bytes[owner];
        trip->filled_bytes[owner] += packet->size;
        mt_shuffle_read(trip->shuffle, packet, 0,
                        (uint8_t *)(list + trip->heads[owner].packets) + sent->offset,
                        packet->size);
    }
}

/* Returns whether any process has more to send. */
static bool take_round(delivery *trip)
{
    bool more = false;
    for (int32_t p = 0; p < trip->team->processes; p++) {
        round_head *head = trip->in[p].data;
        if (trip->in[p].size) {
            mt_packet *list = (mt_packet *)(head + 1);
            size_t size = trip->in[p].size - sizeof *head - head->packets * sizeof *list;
            if (head->packets)
                mt_shuffle_store(trip->shuffle, list, head->packets,
                                 (mt_bytes){list + head->packets, size});
            more |= head->more;
        }
        free(head);
        free(trip->out[p].data);
    }
    return more;
}

static mt_status send_all(delivery *trip)
{
    for (bool more = true; more;) {
        fill_round(trip, plan_round(trip));
        mt_team_exchange(trip->team, trip->out, trip->in);
        more = take_round(trip);
        MT_TRY(mt_team_agree(trip->team, mt_shuffle_status(trip->shuffle)));
    }
    return MT_OK;
}

static void forget_sent(const delivery *trip)
{
    mt_shuffle *shuffle = trip->shuffle;
    size_t kept = 0;
    for (size_t i = 0; i < shuffle->packets.count; i++)
        if (owner_of(trip, &shuffle->packets.rows[i]) == trip->team->process)
            shuffle->packets.rows[kept++] = shuffle->packets.rows[i];
    shuffle->packets.count = kept;
}

static mt_status deliver(mt_shuffle *shuffle, const mt_team *team, const int32_t *firsts,
                         int32_t only_process)
{
    size_t processes = (size_t)team->processes;
    delivery trip = {shuffle,
                     team,
                     firsts,
                     only_process,
                     0,
                     shuffle->packets.count,
                     calloc(processes, sizeof *trip.out),
                     calloc(processes, sizeof *trip.in),
                     calloc(processes, sizeof *trip.heads),
                     calloc(processes, sizeof *trip.filled_bytes)};
    bool has_lists = trip.out && trip.in && trip.heads && trip.filled_bytes;
    mt_status status =
        mt_team_agree(team, has_lists ? mt_shuffle_status(shuffle) : mt_fail_memory());
    if (has_lists && status == MT_OK && processes > 1)
        status = send_all(&trip);
    if (!shuffle->is_reread && processes > 1)
        forget_sent(&trip);
    mt_shuffle_sort(shuffle);
    free(trip.out);
    free(trip.in);
    free(trip.heads);
    free(trip.filled_bytes);
    return status;
}

mt_status mt_shuffle_deliver(mt_shuffle *shuffle, const mt_team *team, const int32_t *firsts)
{
    return deliver(shuffle, team, firsts, 0);
}

mt_status mt_shuffle_deliver_to(mt_shuffle *shuffle, const mt_team *team, int32_t process)
{
    return deliver(shuffle, team, NULL, process);
}
