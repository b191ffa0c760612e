#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("communicator", ID, "its number; windows and files have one too"),
    MT_VIEW_COLUMN("name", TEXT, "the name that MPI or the program gave it"),
    MT_VIEW_COLUMN("size", COUNT, "of the local group"),
    MT_VIEW_COLUMN("remote_size", COUNT, "of an intercommunicator's other group"),
    MT_VIEW_COLUMN("members", TEXT, "of the local group; a long list ends in ..."),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    MT_EACH (comm, &report->job->comms)
        MT_TRY(MT_ROW(rows, mt_cell_count(comm - report->job->comms.rows), mt_cell_text(comm->name),
                      mt_cell_count(comm->size), mt_cell_count(comm->remote_size),
                      mt_cell_text(comm->members)));
    return MT_OK;
}

const mt_view mt_communicators_view = {
    .name = "communicators",
    .description = "each communicator and its members",
    .columns = columns,
    .fill = fill,
};
