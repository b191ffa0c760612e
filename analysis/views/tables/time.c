#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("rank", RANK, "in MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("thread", ID, "its number in the rank; 0 initialised MPI"),
    MT_VIEW_COLUMN("state", CODE,
                   "user, kernel, io, sleep, lock, idle, gpu_wait, preempted, mpi, paused or tool"),
    MT_VIEW_COLUMN("seconds", SECONDS, "a thread's add up to its life within wall time"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (time, &report->job->times)
        for (int state = 0; state < MT_DOING_COUNT; state++)
            if (time->state_ns[state] > 0)
                MT_TRY(MT_ROW(rows, mt_cell_count(time->rank), mt_cell_count(time->thread),
                              mt_cell_text(mt_doing_names[state]),
                              mt_cell_ns(time->state_ns[state])));
    return MT_OK;
}

const mt_view mt_time_view = {
    .name = "time",
    .description = "where each thread's time went",
    .columns = columns,
    .fill = fill,
    .needs = MT_NEEDS_STATES,
    .html = {.title = "Threads' time", .order = "seconds"},
};
