#include "views/view.h"

enum { BATCH_ROWS = 256 };

/* A communicator's key and its row, for lookup. */
typedef struct {
    uint64_t key;
    int64_t row;
} comm_entry;
typedef MT_ARRAY(comm_entry) comm_entries;

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("sender", RANK, "in MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("receiver", RANK, "in MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("tag", ID, "the message's tag"),
    MT_VIEW_COLUMN("bytes", BYTES, "as received"),
    MT_VIEW_COLUMN("send_seconds", SECONDS, "the start of the call that posted the send"),
    MT_VIEW_COLUMN("receive_seconds", SECONDS, "the end of the call that completed the receive"),
    MT_VIEW_COLUMN("communicator", ID, "its number in the table communicators"),
    MT_VIEW_COLUMN("send_thread", ID, "the sender's thread"),
    MT_VIEW_COLUMN("receive_thread", ID, "the receiver's thread"),
    MT_VIEW_COLUMN("ambiguous", FLAG, "the ends may belong to different messages of the channel"),
    {0},
};

static int by_key(const void *a, const void *b)
{
    return MT_ORDER(((const comm_entry *)a)->key, ((const comm_entry *)b)->key);
}

static mt_status add(const comm_entries *comms, const mt_message_row *row, mt_rows *rows)
{
    const comm_entry *comm = comms->count ? bsearch(&(comm_entry){.key = row->comm}, comms->rows,
                                                    comms->count, sizeof *comm, by_key)
                                          : NULL;
    return MT_ROW(rows, mt_cell_count(row->sender), mt_cell_count(row->receiver),
                  mt_cell_count(row->tag), mt_cell_count(row->bytes), mt_cell_moment(row->send_ns),
                  mt_cell_moment(row->receive_ns), mt_cell_count(comm ? comm->row : MT_ABSENT),
                  mt_cell_count(row->send_thread), mt_cell_count(row->receive_thread),
                  mt_cell_flag(row->ambiguous));
}

/* A window has the messages that its ranks sent in it. */
static bool is_wanted(const mt_job *job, const mt_message_row *row)
{
    const mt_job_window *window = &job->window;
    return !window->is_set ||
           (mt_job_find_rank(job, row->sender) && row->send_ns >= window->from_ns &&
            (row->send_ns < window->to_ns || !window->ends_early));
}

static mt_status stream(const mt_job *job, mt_file *file, comm_entries *comms, mt_rows *rows)
{
    if (!mt_file_has(file, mt_message_schema.name))
        return MT_OK;
    MT_EACH (comm, &job->comms)
        MT_TRY(MT_APPEND(comms, comm->key, comm - job->comms.rows));
    MT_SORT(comms, by_key);
    mt_reader *reader;
    MT_TRY(mt_reader_open(file, &mt_message_schema, NULL, &reader));
    mt_message_row batch[BATCH_ROWS];
    for (size_t count = BATCH_ROWS; count == BATCH_ROWS;) {
        MT_TRY(mt_reader_read(reader, batch, BATCH_ROWS, &count));
        for (size_t i = 0; i < count; i++)
            if (is_wanted(job, &batch[i]))
                MT_TRY(add(comms, &batch[i], rows));
    }
    return MT_OK;
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    mt_file *file;
    comm_entries comms = {0};
    if (report->job->window.region)
        return MT_OK;
    MT_TRY(mt_file_open(report->job->path, &mt_job_format, &file));
    mt_status status = stream(report->job, file, &comms, rows);
    free(comms.rows);
    mt_file_close(file);
    return status;
}

const mt_view mt_messages_view = {
    .name = "messages",
    .description = "every matched message",
    .columns = columns,
    .fill = fill,
    .needs_merge = true,
    .needs_timeline = true,
    .needs = MT_NEEDS_SHARED_TIME,
    .html = {.is_drawn = true},
};
