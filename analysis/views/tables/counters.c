#include "views/event_cells.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("rank", RANK, "in MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("thread", ID, "its number in the rank"),
    MT_EVENT_COLUMN,
    MT_VIEW_COLUMN("total", VARIES, "what the thread counted"),
    MT_VIEW_COLUMN("in_mpi", VARIES, "the part inside MPI"),
    MT_VIEW_COLUMN("in_compute", VARIES, "the rest"),
    MT_VIEW_COLUMN("estimated", FLAG, "the split was made by time, or the total is an estimate"),
    MT_VIEW_COLUMN("multiplexed", FLAG, "the total is an estimate too"),
    MT_VIEW_COLUMN("dropped", FLAG, "some of the time was not counted: a lower bound"),
    MT_EVENT_UNIT_COLUMN,
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (counter, &report->job->counters) {
        const mt_job_event *event = &report->job->events.rows[counter->event];
        int64_t in_compute = counter->in_mpi < 0 ? MT_ABSENT : counter->total - counter->in_mpi;
        MT_TRY(MT_ROW(rows, mt_cell_count(counter->rank), mt_cell_count(counter->thread),
                      mt_cell_text(event->name), mt_event_amount(event, counter->total),
                      mt_event_amount(event, counter->in_mpi), mt_event_amount(event, in_compute),
                      mt_cell_flag(counter->flags & (MT_COUNT_ESTIMATED | MT_COUNT_SCALED)),
                      mt_cell_flag(counter->flags & MT_COUNT_SCALED),
                      mt_cell_flag(counter->flags & MT_COUNT_DROPPED), mt_cell_text(event->unit)));
    }
    return MT_OK;
}

const mt_view mt_counters_view = {
    .name = "counters",
    .description = "events by thread",
    .columns = columns,
    .fill = fill,
    .html = {.title = "Counters by thread"},
};
