/* Where packets are kept, and how they travel between processes. */
#include "timeline/mail.h"

#include <stdlib.h>
#include <string.h>

/* What the root may be sent in one round of a delivery, and the most that a process sends. */
enum { ROUND_BYTES = 64 << 20, ROUND_SHARE_BYTES = 1 << 20 };

void mt_mail_open(mt_mail *mail, size_t row_size, int32_t addresses, mt_scratch *scratch)
{
    *mail = (mt_mail){
        .words = row_size / sizeof(int64_t), .addresses = addresses, .tape.scratch = scratch};
    pthread_mutex_init(&mail->lock, NULL);
}

void mt_mail_close(mt_mail *mail)
{
    if (mail->words == 0)
        return;
    mt_tape_close(&mail->tape);
    free(mail->packets.rows);
    free(mail->failure);
    pthread_mutex_destroy(&mail->lock);
    *mail = (mt_mail){0};
}

/* Under the lock. */
static void keep_failure(mt_mail *mail, mt_status status)
{
    if (mail->status == MT_OK && status != MT_OK) {
        mail->status = status;
        mail->failure = strdup(mt_error_text());
    }
}

void mt_mail_fail(mt_mail *mail, mt_status status)
{
    pthread_mutex_lock(&mail->lock);
    keep_failure(mail, status);
    pthread_mutex_unlock(&mail->lock);
}

mt_status mt_mail_status(mt_mail *mail)
{
    pthread_mutex_lock(&mail->lock);
    mt_status status = mail->status;
    if (status != MT_OK)
        mt_error_set("%s", mail->failure ? mail->failure : "out of memory");
    pthread_mutex_unlock(&mail->lock);
    return status;
}

/* Under the lock. Packets are listed only once their bytes are there. */
static mt_status store(mt_mail *mail, const mt_packet *packets, size_t count, mt_bytes bytes)
{
    int64_t offset = mail->tape.size;
    MT_TRY(mt_tape_append(&mail->tape, bytes.data, bytes.size));
    for (size_t i = 0; i < count; i++) {
        mt_packet *listed = mt_array_push(&mail->packets);
        if (!listed)
            return mt_fail_memory();
        *listed = packets[i];
        listed->offset += offset;
    }
    return MT_OK;
}

void mt_mail_post(mt_mail *mail, mt_packet *packets, size_t count, mt_bytes bytes)
{
    pthread_mutex_lock(&mail->lock);
    if (mail->status == MT_OK)
        keep_failure(mail, store(mail, packets, count, bytes));
    pthread_mutex_unlock(&mail->lock);
}

bool mt_mail_read(mt_mail *mail, const mt_packet *packet, size_t offset, void *bytes, size_t size)
{
    mt_status status = mt_tape_read(&mail->tape, packet->offset + (int64_t)offset, bytes, size);
    if (status != MT_OK)
        mt_mail_fail(mail, status);
    else if (!mail->is_reread)
        mt_tape_spend(&mail->tape, packet->offset + (int64_t)offset, size);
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

void mt_mail_sort(mt_mail *mail)
{
    if (mail->packets.count)
        qsort_r(mail->packets.rows, mail->packets.count, sizeof(mt_packet), compare_packets,
                &mail->by_sender);
}

static size_t count_before(const mt_mail *mail, int64_t address)
{
    size_t low = 0, high = mail->packets.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (mail->packets.rows[middle].to < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const mt_packet *mt_mail_packets(const mt_mail *mail, int32_t address, size_t *count)
{
    size_t first = count_before(mail, address);
    *count = count_before(mail, (int64_t)address + 1) - first;
    return *count ? &mail->packets.rows[first] : NULL;
}

/* A round's message to a process is this, its packets, and then their bytes. */
typedef struct {
    uint64_t packets, more;
} round_head;

typedef struct {
    mt_mail *mail;
    const mt_team *team;
    const int32_t *owners;
    size_t next, end; /* the packets that were here at first, and how far sending has come */
    mt_bytes *out, *in;
    round_head *heads;
    size_t *filled_bytes;
} delivery;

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
        const mt_packet *packet = &trip->mail->packets.rows[last];
        int32_t owner = trip->owners[packet->to];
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
            mt_mail_fail(trip->mail, mt_fail_memory());
            trip->out[p].size = 0;
        }
    }
    for (; trip->next < last; trip->next++) {
        const mt_packet *packet = &trip->mail->packets.rows[trip->next];
        int32_t owner = trip->owners[packet->to];
        round_head *head = trip->out[owner].data;
        if (owner == trip->team->process || !head)
            continue;
        mt_packet *list = (mt_packet *)(head + 1), *sent = &list[head->packets++];
        *sent = *packet;
        sent->offset = (int64_t)trip->filled_bytes[owner];
        trip->filled_bytes[owner] += packet->size;
        mt_mail_read(trip->mail, packet, 0,
                     (uint8_t *)(list + trip->heads[owner].packets) + sent->offset, packet->size);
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
                mt_mail_post(trip->mail, list, head->packets,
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
        trip->team->exchange(trip->team, trip->out, trip->in);
        more = take_round(trip);
        MT_TRY(mt_team_agree(trip->team, mt_mail_status(trip->mail)));
    }
    return MT_OK;
}

static void forget_sent(const delivery *trip)
{
    mt_mail *mail = trip->mail;
    size_t kept = 0;
    for (size_t i = 0; i < mail->packets.count; i++)
        if (trip->owners[mail->packets.rows[i].to] == trip->team->process)
            mail->packets.rows[kept++] = mail->packets.rows[i];
    mail->packets.count = kept;
}

mt_status mt_mail_deliver(mt_mail *mail, const mt_team *team, const int32_t *owners)
{
    size_t processes = (size_t)team->processes;
    delivery trip = {mail,
                     team,
                     owners,
                     0,
                     mail->packets.count,
                     calloc(processes, sizeof *trip.out),
                     calloc(processes, sizeof *trip.in),
                     calloc(processes, sizeof *trip.heads),
                     calloc(processes, sizeof *trip.filled_bytes)};
    bool has_lists = trip.out && trip.in && trip.heads && trip.filled_bytes;
    mt_status status = mt_team_agree(team, has_lists ? mt_mail_status(mail) : mt_fail_memory());
    if (has_lists && status == MT_OK && processes > 1)
        status = send_all(&trip);
    if (!mail->is_reread)
        forget_sent(&trip);
    mt_mail_sort(mail);
    free(trip.out);
    free(trip.in);
    free(trip.heads);
    free(trip.filled_bytes);
    return status;
}
