/* The table of messages. A task takes consecutive receivers, and compresses the whole chunks that
 * their rows fill. What is left at both ends goes to the root as plain rows. */
#include <string.h>

#include "timeline/merge.h"
#include "trace/stream.h"

typedef struct {
    mt_merge *merge;
    mt_packet packet; /* `rows` is 0 for a compressed chunk */
    mt_message_row *rows;
    size_t count, room; /* so far, and up to the end of the table's chunk */
} packer;

static mt_status post_rows(packer *pack)
{
    bool is_chunk = pack->count == MT_CHUNK_ROWS;
    mt_bytes bytes = {pack->rows, pack->count * sizeof *pack->rows};
    if (is_chunk)
        MT_TRY(mt_chunk_encode(&mt_message_schema, pack->rows, &bytes.data, &bytes.size));
    pack->packet.rows = is_chunk ? 0 : pack->count;
    pack->packet.size = bytes.size;
    mt_mail_post(&pack->merge->mail[MT_MAIL_CHUNKS], &pack->packet, 1, bytes);
    if (is_chunk)
        free(bytes.data);
    pack->packet.serial++;
    pack->count = 0;
    pack->room = MT_CHUNK_ROWS;
    return MT_OK;
}

static mt_status pack_receiver(packer *pack, int32_t receiver, mt_inbox *pairs)
{
    const mt_node_clock *clock = mt_merge_clock(pack->merge, receiver);
    for (const mt_message_pair *pair; (pair = mt_inbox_next(pairs));) {
        int64_t send_ns = mt_job_time_ns(mt_merge_clock(pack->merge, pair->sender), pair->send_ns);
        int64_t receive_ns = mt_job_time_ns(clock, pair->receive_ns);
        pack->rows[pack->count++] = (mt_message_row){
            .sender = pair->sender,
            .receiver = receiver,
            .tag = pair->tag,
            .send_thread = (int32_t)(pair->send_thread & ~MT_PAIR_AMBIGUOUS),
            .receive_thread = (int32_t)pair->receive_thread,
            .ambiguous = (pair->send_thread & MT_PAIR_AMBIGUOUS) != 0,
            .comm = (uint64_t)pair->comm,
            .bytes = pair->bytes,
            .send_ns = send_ns,
            .receive_ns = MAX(receive_ns, send_ns),
        };
        if (pack->count == pack->room)
            MT_TRY(post_rows(pack));
    }
    return MT_OK;
}

mt_status mt_merge_pack_messages(mt_merge *merge, int32_t first_receiver, int32_t end_receiver)
{
    int64_t first_row = 0;
    for (int32_t rank = 0; rank < first_receiver; rank++)
        first_row += merge->ranks[rank].counts.pairs;
    packer pack = {merge,
                   {.from = first_receiver},
                   malloc(MT_CHUNK_ROWS * sizeof *pack.rows),
                   .room = MT_CHUNK_ROWS - (size_t)(first_row % MT_CHUNK_ROWS)};
    mt_status status = pack.rows ? MT_OK : mt_fail_memory();
    for (int32_t rank = first_receiver; status == MT_OK && rank < end_receiver; rank++) {
        mt_inbox pairs = mt_inbox_open(&merge->mail[MT_MAIL_PAIRS], rank);
        status = pack_receiver(&pack, rank, &pairs);
        mt_inbox_close(&pairs);
    }
    if (status == MT_OK && pack.count)
        status = post_rows(&pack);
    free(pack.rows);
    return status;
}

static mt_status write_packet(mt_mail *chunks, const mt_packet *packet, mt_writer *writer)
{
    void *bytes = malloc(packet->size);
    mt_status status;
    if (!bytes)
        return mt_fail_memory();
    if (!mt_mail_read(chunks, packet, 0, bytes, packet->size))
        status = mt_mail_status(chunks);
    else if (packet->rows)
        status = mt_writer_append(writer, bytes, packet->rows);
    else
        status = mt_writer_append_chunk(writer, bytes, packet->size);
    free(bytes);
    return status;
}

mt_status mt_merge_write_messages(mt_merge *merge)
{
    mt_mail *chunks = &merge->mail[MT_MAIL_CHUNKS];
    mt_writer *writer;
    MT_TRY(mt_writer_open(merge->input->job_file, &mt_message_schema, &writer));
    for (size_t i = 0; i < chunks->packets.count; i++)
        MT_TRY(write_packet(chunks, &chunks->packets.rows[i], writer));
    return MT_OK;
}
