/* Where packets are kept, and how they travel between processes. */
#include "model/timeline/mail.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What the root may be sent in one round of a delivery, and the most that a process sends. */
enum { ROUND_BYTES = 64 << 20, ROUND_SHARE_BYTES = 1 << 20 };

void mt_mail_open(mt_mail *mail, size_t row_size, int32_t addresses, mt_mail_room room)
{
    *mail = (mt_mail){
        .words = row_size / sizeof(int64_t), .addresses = addresses, .room = room, .file = -1};
    pthread_mutex_init(&mail->lock, NULL);
}

void mt_mail_close(mt_mail *mail)
{
    if (mail->words == 0)
        return;
    for (size_t i = 0; i < mail->slabs.count; i++)
        free(mail->slabs.rows[i]);
    free(mail->slabs.rows);
    free(mail->packets.rows);
    free(mail->failure);
    if (mail->file >= 0)
        close(mail->file);
    pthread_mutex_destroy(&mail->lock);
    *mail = (mt_mail){0};
}

void mt_mail_fail(mt_mail *mail, mt_status status)
{
    pthread_mutex_lock(&mail->lock);
    if (mail->status == MT_OK && status != MT_OK) {
        mail->status = status;
        mail->failure = strdup(mt_error_text());
    }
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

static int make_nameless_file(const char *directory)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.mpitally-merge-XXXXXX", directory);
    int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        unlink(path);
    return file;
}

static mt_status open_file(mt_mail *mail)
{
    if (mail->room.directory && (mail->file = make_nameless_file(mail->room.directory)) >= 0)
        return MT_OK;
    const char *temporary = getenv("TMPDIR");
    mail->room.directory = temporary && *temporary ? temporary : P_tmpdir;
    if ((mail->file = make_nameless_file(mail->room.directory)) >= 0)
        return MT_OK;
    return mt_fail(MT_ERR_SYSTEM, "cannot make a scratch file in %s: %m; set TMPDIR",
                   mail->room.directory);
}

/* Finds room under the lock: a slab, or else a stretch of the file. */
static mt_status reserve(mt_mail *mail, size_t size, uint8_t **slab, int64_t *offset)
{
    if (mail->held_bytes + size <= mail->room.memory_bytes) {
        void **kept = mt_array_push(&mail->slabs);
        if (!kept || !(*kept = *slab = malloc(size + MT_PACKET_SLACK)))
            return mt_fail_memory();
        mail->held_bytes += size;
        return MT_OK;
    }
    if (mail->file < 0)
        MT_TRY(open_file(mail));
    *offset = mail->file_bytes;
    mail->file_bytes += (int64_t)size;
    return MT_OK;
}

static mt_status list_packets(mt_mail *mail, const mt_packet *packets, size_t count,
                              const uint8_t *slab, int64_t offset)
{
    for (size_t i = 0; i < count; i++) {
        mt_packet *listed = mt_array_push(&mail->packets);
        if (!listed)
            return mt_fail_memory();
        *listed = packets[i];
        listed->data = slab ? slab + packets[i].offset : NULL;
        listed->offset += offset;
    }
    return MT_OK;
}

static mt_status write_file(const mt_mail *mail, mt_bytes bytes, int64_t offset)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written =
            pwrite(mail->file, (char *)bytes.data + done, bytes.size - done, offset + (off_t)done);
        if (written < 0 && errno != EINTR)
            return mt_fail(MT_ERR_SYSTEM, "cannot write the merge's scratch file in %s: %m",
                           mail->room.directory);
        done += written > 0 ? (size_t)written : 0;
    }
    return MT_OK;
}

void mt_mail_post(mt_mail *mail, mt_packet *packets, size_t count, mt_bytes bytes)
{
    uint8_t *slab = NULL;
    int64_t offset = 0;
    pthread_mutex_lock(&mail->lock);
    mt_status status = mail->status ? mail->status : reserve(mail, bytes.size, &slab, &offset);
    if (status == MT_OK)
        status = list_packets(mail, packets, count, slab, offset);
    pthread_mutex_unlock(&mail->lock);
    if (slab) {
        memcpy(slab, bytes.data, bytes.size);
        memset(slab + bytes.size, 0, MT_PACKET_SLACK);
    } else if (status == MT_OK) {
        status = write_file(mail, bytes, offset);
    }
    mt_mail_fail(mail, status);
}

bool mt_mail_read(mt_mail *mail, const mt_packet *packet, size_t offset, void *bytes, size_t size)
{
    if (packet->data) {
        memcpy(bytes, packet->data + offset, size);
        return true;
    }
    errno = EIO;
    if (pread(mail->file, bytes, size, packet->offset + (off_t)offset) == (ssize_t)size)
        return true;
    mt_mail_fail(mail, mt_fail(MT_ERR_SYSTEM, "cannot read the merge's scratch file in %s: %m",
                               mail->room.directory));
    return false;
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

static int32_t owner_of(const delivery *trip, const mt_packet *packet)
{
    return trip->owners ? trip->owners[packet->to] : 0;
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
        const mt_packet *packet = &trip->mail->packets.rows[last];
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
            mt_mail_fail(trip->mail, mt_fail_memory());
            trip->out[p].size = 0;
        }
    }
    for (; trip->next < last; trip->next++) {
        const mt_packet *packet = &trip->mail->packets.rows[trip->next];
        int32_t owner = owner_of(trip, packet);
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
        if (owner_of(trip, &mail->packets.rows[i]) == trip->team->process)
            mail->packets.rows[kept++] = mail->packets.rows[i];
    mail->packets.count = kept;
}

mt_status mt_mail_deliver(mt_mail *mail, const mt_team *team, const int32_t *owners, bool keep)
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
    if (!keep)
        forget_sent(&trip);
    mt_mail_sort(mail);
    free(trip.out);
    free(trip.in);
    free(trip.heads);
    free(trip.filled_bytes);
    return status;
}
