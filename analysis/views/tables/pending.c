#include "trace/rank_schema.h"
#include "views/places.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("rank", RANK, "in MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("thread", ID, "the thread in the call"),
    MT_FUNCTION_COLUMN,
    MT_VIEW_COLUMN("peer", ID, "the rank that the operation waits on; or any, or foreign"),
    MT_VIEW_COLUMN("tag", ID, "the tag that it waits for, or any"),
    MT_VIEW_COLUMN("seconds", SECONDS, "in the call, up to the last sign of life"),
    MT_VIEW_COLUMN("operation", TEXT, "the kind of operation"),
    MT_VIEW_COLUMN("polls", COUNT, "fruitless polls, if the thread was polling"),
    MT_CALLER_COLUMNS,
    {0},
};

static const mt_field html_fields[] = {
    MT_FIELD("Rank", "rank"),         MT_FIELD("Thread", "thread"),
    MT_FIELD("Function", "function"), MT_FIELD("Called from", "place"),
    MT_FIELD("Peer", "peer"),         MT_FIELD("Tag", "tag"),
    MT_FIELD("For", "seconds"),       {0},
};

static mt_cell peer_or_tag(int32_t value)
{
    if (value == MT_PEER_ANY || value == MT_PEER_FOREIGN)
        return mt_cell_text(value == MT_PEER_ANY ? "any" : "foreign");
    return mt_cell_count(value);
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    const mt_job *job = report->job;
    MT_EACH (call, &job->pending)
        MT_TRY(MT_ROW(rows, mt_cell_count(call->rank), mt_cell_count(call->thread),
                      mt_cell_function_at(job, call->site), peer_or_tag(call->peer),
                      peer_or_tag(call->tag), mt_cell_ns(call->duration_ns),
                      mt_cell_text(call->kind == MT_OP_NONE ? "" : mt_op_kind_names[call->kind]),
                      mt_cell_count(call->polls), MT_CALLER_CELLS(job, call->site)));
    return MT_OK;
}

const mt_view mt_pending_view = {
    .name = "pending",
    .description = "calls that had not returned",
    .columns = columns,
    .fill = fill,
    .html = {.tab = 12,
             .title = "Unfinished calls",
             .about = "Calls that had not returned, with a row for each operation awaited.",
             .fields = html_fields,
             .order = "seconds"},
};
