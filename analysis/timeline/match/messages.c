/* A task takes consecutive receivers, and compresses the whole chunks that
 * their rows fill. What is left at both ends goes to the root as plain rows. */
#include "timeline/match/messages.h"

#include "base/rows.h"
#include "timeline/engine/partition.h"
#include "timeline/engine/shuffle_reader.h"
#include "trace/stream.h"

enum { TASKS_PER_THREAD = 2 };

typedef struct {
    const mt_ranks *ranks;
    mt_matched *matched;
    mt_shuffle chunks; /* pieces of the table, as plain bytes */
    int32_t firsts[TASKS_PER_THREAD * MT_TEAM_MAX_THREADS + 1];
} table;

typedef struct {
    table *whole;
    mt_packet packet; /* `rows` is 0 for a compressed chunk */
    mt_message_row *rows;
    size_t count, room; /* so far, and up to the end of the table's chunk */
} packer;

static mt_status store_rows(packer *pack)
{
    bool is_chunk = pack->count == MT_CHUNK_ROWS;
    mt_bytes bytes = {pack->rows, pack->count * sizeof *pack->rows};
    if (is_chunk)
        MT_TRY(mt_chunk_encode(&mt_message_schema, pack->rows, &bytes.data, &bytes.size));
    pack->packet.rows = is_chunk ? 0 : pack->count;
    pack->packet.size = bytes.size;
    mt_shuffle_store(&pack->whole->chunks, &pack->packet, 1, bytes);
    if (is_chunk)
        free(bytes.data);
    pack->packet.serial++;
    pack->count = 0;
    pack->room = MT_CHUNK_ROWS;
    return MT_OK;
}

static mt_status pack_receiver(packer *pack, int32_t receiver, mt_shuffle_reader *pairs)
{
    const mt_ranks *ranks = pack->whole->ranks;
    const mt_node_clock *clock = mt_rank_clock(ranks, receiver);
    for (const mt_message_pair *pair; (pair = mt_shuffle_next(pairs, mt_message_pair));) {
        int64_t send_ns = mt_job_time_ns(mt_rank_clock(ranks, pair->sender), pair->send_ns);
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
            MT_TRY(store_rows(pack));
    }
    return MT_OK;
}

static mt_status pack_receivers(void *context, int64_t task, int32_t thread)
{
    (void)thread;
    table *whole = context;
    int32_t first = whole->firsts[task], end = whole->firsts[task + 1];
    int64_t first_row = 0;
    for (int32_t rank = 0; rank < first; rank++)
        first_row += whole->matched->counts[rank].pairs;
    packer pack = {whole,
                   {.from = first},
                   malloc(MT_CHUNK_ROWS * sizeof *pack.rows),
                   .room = MT_CHUNK_ROWS - (size_t)(first_row % MT_CHUNK_ROWS)};
    mt_status status = pack.rows ? MT_OK : mt_fail_memory();
    for (int32_t rank = first; status == MT_OK && rank < end; rank++) {
        mt_shuffle_reader pairs = mt_shuffle_reader_open(&whole->matched->pairs, rank);
        status = pack_receiver(&pack, rank, &pairs);
        mt_shuffle_reader_close(&pairs);
    }
    if (status == MT_OK && pack.count)
        status = store_rows(&pack);
    free(pack.rows);
    return status == MT_OK ? mt_shuffle_status(&whole->matched->pairs) : status;
}

static mt_status divide_receivers(table *whole, const mt_team *team)
{
    const int32_t *own = &whole->ranks->firsts[team->process];
    int64_t *weights = calloc((size_t)whole->ranks->count, sizeof *weights);
    if (!weights)
        return mt_fail_memory();
    for (int32_t rank = own[0]; rank < own[1]; rank++)
        weights[rank] = whole->matched->counts[rank].pairs;
    mt_partition_divide(own[0], own[1], weights, TASKS_PER_THREAD * team->threads, whole->firsts);
    free(weights);
    return MT_OK;
}

static mt_status write_packet(mt_shuffle *chunks, const mt_packet *packet, mt_writer *writer)
{
    void *bytes = malloc(packet->size);
    mt_status status;
    if (!bytes)
        return mt_fail_memory();
    if (!mt_shuffle_read(chunks, packet, 0, bytes, packet->size))
        status = mt_shuffle_status(chunks);
    else if (packet->rows)
        status = mt_writer_append(writer, bytes, packet->rows);
    else
        status = mt_writer_append_chunk(writer, bytes, packet->size);
    free(bytes);
    return status;
}

static mt_status write_chunks(mt_shuffle *chunks, mt_file *job_file)
{
    mt_writer *writer;
    MT_TRY(mt_writer_open(job_file, &mt_message_schema, &writer));
    MT_EACH (packet, &chunks->packets)
        MT_TRY(write_packet(chunks, packet, writer));
    return MT_OK;
}

static mt_status write_table(table *whole, const mt_team *team, mt_file *job_file)
{
    MT_TRY(mt_team_agree(team, divide_receivers(whole, team)));
    mt_shuffle_sort(&whole->matched->pairs);
    MT_TRY(mt_team_run(team, "listing the messages", 0, (int64_t)TASKS_PER_THREAD * team->threads,
                       pack_receivers, whole));
    mt_shuffle_close(&whole->matched->pairs);
    MT_TRY(mt_shuffle_deliver_to(&whole->chunks, team, 0));
    return mt_team_agree(team, team->process == 0 ? write_chunks(&whole->chunks, job_file) : MT_OK);
}

mt_status mt_write_messages(const mt_team *team, const mt_ranks *ranks, mt_matched *matched,
                            mt_file *job_file)
{
    table whole = {.ranks = ranks, .matched = matched};
    mt_shuffle_open(&whole.chunks, sizeof(int64_t), 1, matched->pairs.tape.scratch);
    mt_status status = write_table(&whole, team, job_file);
    mt_shuffle_close(&whole.chunks);
    return status;
}
