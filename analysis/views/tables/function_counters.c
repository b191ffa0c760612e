#include "views/event_cells.h"
#include "views/places.h"
#include "views/view.h"

static const mt_view_column columns[] = {MT_FUNCTION_COLUMN, MT_EVENT_TOTAL_COLUMNS, {0}};

static int by_owner_and_event(const void *first, const void *second)
{
    const mt_job_share *a = first, *b = second;
    return a->owner != b->owner ? MT_ORDER(a->owner, b->owner) : MT_ORDER(a->event, b->event);
}

static mt_status add_up(const mt_job *job, mt_job_shares *shares, mt_rows *rows)
{
    MT_EACH (share, &job->site_counters)
        MT_TRY(
            MT_APPEND(shares, job->sites.rows[share->owner].function, share->event, share->total));
    MT_SORT(shares, by_owner_and_event);
    MT_EACH (share, shares) {
        if (share + 1 < shares->rows + shares->count && by_owner_and_event(share, share + 1) == 0)
            mt_add(&share[1].total, share->total);
        else
            MT_TRY(MT_ROW(rows, mt_cell_text(job->functions.rows[share->owner].name),
                          MT_EVENT_TOTAL_CELLS(job, share)));
    }
    return MT_OK;
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    mt_job_shares shares = {0};
    mt_status status = add_up(report->job, &shares, rows);
    free(shares.rows);
    return status;
}

const mt_view mt_function_counters_view = {
    .name = "function_counters",
    .description = "events by MPI function (record --interval 0)",
    .columns = columns,
    .fill = fill,
    .needs = MT_NEEDS_WHOLE_RUN,
    .html = {.order = "total"},
};
