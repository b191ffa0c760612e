#include "views/places.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("cause_rank", RANK, "the rank that was late"),
    MT_VIEW_COLUMN("call_before", CODE, "its call before the stretch"),
    MT_VIEW_COLUMN("call_after", CODE, "its call after the stretch"),
    MT_VIEW_COLUMN("region", TEXT, "the innermost region of the stretch"),
    MT_VIEW_COLUMN("waiting_call", CODE, "where the others waited"),
    MT_VIEW_COLUMN("kind", CODE, "the kind of wait"),
    MT_VIEW_COLUMN("seconds", SECONDS, "of waiting, summed over the waiting ranks"),
    MT_VIEW_COLUMN("chained_seconds", SECONDS, "the part that was passed on through other ranks"),
    MT_READERS_COLUMN("place_before", CODE, "the caller of call_before"),
    MT_READERS_COLUMN("place_after", CODE, "the caller of call_after"),
    MT_READERS_COLUMN("waiting_function", CODE, "the function of waiting_call"),
    {0},
};

static const mt_field html_fields[] = {
    MT_FIELD("Late rank", "cause_rank"),
    MT_FIELD("Computing from", "place_before"),
    MT_FIELD("To", "place_after"),
    MT_FIELD("Region", "region"),
    MT_FIELD("Others waited in", "waiting_function"),
    MT_FIELD("Kind", "kind"),
    MT_FIELD("Waiting", "seconds"),
    MT_FIELD("Through a chain", "chained_seconds"),
    {0},
};

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    const mt_job *job = report->job;
    MT_EACH (origin, &job->timeline.origins)
        MT_TRY(MT_ROW(rows, mt_cell_count(origin->cause_rank),
                      mt_cell_text(mt_words_site(job, origin->site_before).text),
                      mt_cell_text(mt_words_site(job, origin->site_after).text),
                      mt_cell_region(job, origin->region),
                      mt_cell_text(mt_words_site(job, origin->waiting_site).text),
                      mt_cell_text(mt_wait_kind_names[origin->kind]),
                      mt_cell_ns(mt_plus(origin->direct_ns, origin->chained_ns)),
                      mt_cell_ns(origin->chained_ns),
                      mt_cell_text(mt_words_place(job, origin->site_before).text),
                      mt_cell_text(mt_words_place(job, origin->site_after).text),
                      mt_cell_function_at(job, origin->waiting_site)));
    return MT_OK;
}

const mt_view mt_origins_view = {
    .name = "origins",
    .description = "the compute stretches where waits began",
    .columns = columns,
    .fill = fill,
    .needs_timeline = true,
    .html = {.tab = 5,
             .title = "Causes of waiting",
             .about = "The stretch of compute at which each chain of waits began, summed over the "
                      "waiting ranks.",
             .fields = html_fields,
             .order = "seconds"},
};
