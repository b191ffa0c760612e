#include "model/store.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("rank", RANK, "in MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("thread", ID, "its number in the rank; 0 initialised MPI"),
    MT_VIEW_COLUMN("os_id", ID, "the kernel's id for it"),
    MT_VIEW_COLUMN("role", TEXT, "caller of MPI, worker, or mpi if MPI started it"),
    MT_VIEW_COLUMN("name", TEXT, "the thread's name"),
    MT_VIEW_COLUMN("cpus", TEXT, "its affinity, as last seen"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (thread, &report->job->threads)
        MT_TRY(MT_ROW(rows, mt_cell_count(thread->rank), mt_cell_count(thread->thread),
                      mt_cell_count(thread->os_id),
                      mt_cell_text(mt_thread_role_names[thread->role]), mt_cell_text(thread->name),
                      mt_cell_text(thread->cpus)));
    return MT_OK;
}

const mt_view mt_threads_view = {
    .name = "threads",
    .description = "each rank's threads",
    .columns = columns,
    .fill = fill,
};
