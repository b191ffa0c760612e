/* The queries that need the ranks' timelines. */
#include "model/rows.h"
#include "report/query/query.h"
#include "report/words.h"

enum { BATCH_ROWS = 256 };

static mt_status waits(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (wait, &job->timeline.waits) {
        mt_cell_count(sheet, wait->rank);
        mt_cell_text(sheet, mt_wait_kind_names[wait->kind]);
        mt_cell_count(sheet, wait->cause_rank);
        mt_cell_seconds(sheet, wait->wait_ns);
    }
    return MT_OK;
}

static mt_status origins(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (origin, &job->timeline.origins) {
        mt_cell_count(sheet, origin->cause_rank);
        mt_cell_text(sheet, mt_words_site(job, origin->site_before).text);
        mt_cell_text(sheet, mt_words_site(job, origin->site_after).text);
        mt_cell_text(sheet, origin->region < 0 ? "" : job->regions.rows[origin->region].name);
        mt_cell_text(sheet, mt_words_site(job, origin->waiting_site).text);
        mt_cell_text(sheet, mt_wait_kind_names[origin->kind]);
        mt_cell_seconds(sheet, mt_plus(origin->direct_ns, origin->chained_ns));
        mt_cell_seconds(sheet, origin->chained_ns);
    }
    return MT_OK;
}

static void path_share(mt_sheet *sheet, int64_t compute_ns, int64_t mpi_ns, double length_ns)
{
    mt_cell_seconds(sheet, mt_plus(compute_ns, mpi_ns));
    mt_cell_seconds(sheet, compute_ns);
    mt_cell_seconds(sheet, mpi_ns);
    mt_cell_real(sheet, ((double)compute_ns + (double)mpi_ns) / length_ns);
}

static double path_length_ns(const mt_job *job)
{
    double length_ns = 0;
    MT_EACH (share, &job->timeline.path_ranks)
        length_ns += (double)share->compute_ns + (double)share->mpi_ns;
    return length_ns;
}

static mt_status critical_path(mt_sheet *sheet, const mt_job *job)
{
    double length_ns = path_length_ns(job);
    MT_EACH (share, &job->timeline.path_ranks) {
        mt_cell_count(sheet, share->rank);
        path_share(sheet, share->compute_ns, share->mpi_ns, length_ns);
    }
    return MT_OK;
}

static mt_status critical_sites(mt_sheet *sheet, const mt_job *job)
{
    double length_ns = path_length_ns(job);
    MT_EACH (share, &job->timeline.path_sites) {
        mt_cells_site(sheet, job, share->site);
        path_share(sheet, share->compute_ns, share->mpi_ns, length_ns);
    }
    return MT_OK;
}

static mt_status critical_segments(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (segment, &job->timeline.path) {
        mt_cell_count(sheet, segment->rank);
        mt_cell_signed_seconds(sheet, segment->start_ns);
        mt_cell_signed_seconds(sheet, segment->end_ns);
    }
    return MT_OK;
}

static mt_status clocks(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (clock, &job->timeline.clocks) {
        mt_cell_text(sheet, job->nodes.rows[clock - job->timeline.clocks.rows].name);
        mt_cell_signed_seconds(sheet, clock->offset_ns);
        mt_cell_real(sheet, clock->drift * 1e6);
        mt_cell_seconds(sheet, clock->uncertainty_ns);
    }
    return MT_OK;
}

/* A communicator's key and its row, for lookup. */
typedef struct {
    uint64_t key;
    int64_t row;
} comm_entry;
typedef MT_ARRAY(comm_entry) comm_entries;

static int by_key(const void *a, const void *b)
{
    return MT_ORDER(((const comm_entry *)a)->key, ((const comm_entry *)b)->key);
}

static void message(mt_sheet *sheet, const comm_entries *comms, const mt_message_row *row)
{
    const comm_entry *comm = comms->count ? bsearch(&(comm_entry){.key = row->comm}, comms->rows,
                                                    comms->count, sizeof *comm, by_key)
                                          : NULL;
    mt_cell_count(sheet, row->sender);
    mt_cell_count(sheet, row->receiver);
    mt_cell_count(sheet, row->tag);
    mt_cell_count(sheet, row->bytes);
    mt_cell_signed_seconds(sheet, row->send_ns);
    mt_cell_signed_seconds(sheet, row->receive_ns);
    mt_cell_count(sheet, comm ? comm->row : MT_ABSENT);
    mt_cell_count(sheet, row->send_thread);
    mt_cell_count(sheet, row->receive_thread);
    mt_cell_flag(sheet, row->ambiguous);
}

static mt_status stream_messages(mt_sheet *sheet, const mt_job *job, mt_file *file,
                                 comm_entries *comms)
{
    if (!mt_file_has(file, mt_message_schema.name))
        return MT_OK;
    MT_EACH (comm, &job->comms)
        MT_TRY(MT_APPEND(comms, comm->key, comm - job->comms.rows));
    MT_SORT(comms, by_key);
    mt_reader *reader;
    MT_TRY(mt_reader_open(file, &mt_message_schema, NULL, &reader));
    mt_message_row batch[BATCH_ROWS];
    for (size_t count = BATCH_ROWS; count == BATCH_ROWS && !ferror(sheet->stream);) {
        MT_TRY(mt_reader_read(reader, batch, BATCH_ROWS, &count));
        for (size_t i = 0; i < count; i++)
            message(sheet, comms, &batch[i]);
    }
    return MT_OK;
}

static mt_status messages(mt_sheet *sheet, const mt_job *job)
{
    mt_file *file;
    comm_entries comms = {0};
    MT_TRY(mt_file_open(job->path, &mt_job_format, &file));
    mt_status status = stream_messages(sheet, job, file, &comms);
    free(comms.rows);
    mt_file_close(file);
    return status;
}

const mt_query mt_timeline_queries[] = {
    {"waits", "who waited, and because of whom", "rank,kind,cause_rank,seconds", waits},
    {"origins", "the compute stretches where waits began",
     "cause_rank,call_before,call_after,region,waiting_call,kind,seconds,chained_seconds", origins},
    {"critical_path", "each rank's share of the critical path",
     "rank,seconds,compute_seconds,mpi_seconds,share", critical_path},
    {"critical_sites", "each call site's share of it",
     "function,caller,file,line,seconds,compute_seconds,mpi_seconds,share", critical_sites},
    {"critical_segments", "its course through time", "rank,start_seconds,end_seconds",
     critical_segments},
    {"messages", "every matched message",
     "sender,receiver,tag,bytes,send_seconds,receive_seconds,communicator,send_thread,"
     "receive_thread,ambiguous",
     messages},
    {"clocks", "the correction of each node's clock",
     "node,offset_seconds,drift_ppm,uncertainty_seconds", clocks},
    {0},
};
