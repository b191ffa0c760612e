#include "views/call_times.h"
#include "views/path_sums.h"
#include "views/places.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_FUNCTION_COLUMN,
    MT_CALLER_COLUMNS,
    MT_VIEW_COLUMN("calls", COUNT, "of all ranks"),
    MT_VIEW_COLUMN("seconds", SECONDS, "in those calls"),
    MT_VIEW_COLUMN("bytes_sent", BYTES, "by the operations that they posted"),
    MT_VIEW_COLUMN("bytes_received", BYTES, "by the operations that they posted"),
    MT_VIEW_COLUMN("fruitless_polls", COUNT, "the calls that found nothing"),
    MT_VIEW_COLUMN("ranks", COUNT, "how many called it"),
    MT_VIEW_COLUMN("max_rank", RANK, "the rank that spent longest there"),
    MT_VIEW_COLUMN("max_seconds", SECONDS, "that rank's time there"),
    MT_VIEW_COLUMN("caller_offset", ID, "into the caller, where there is a symbol and no line"),
    MT_READERS_COLUMN("rank_seconds", SECONDS, "on the mean rank"),
    MT_READERS_COLUMN("share", SHARE, "of all ranks' wall time"),
    {0},
};

static const mt_field html_fields[] = {
    MT_FIELD("Function", "function"),
    MT_FIELD("Called from", "place"),
    MT_FIELD("Time", "seconds"),
    MT_FIELD("Of wall time", "share"),
    MT_FIELD("Calls", "calls"),
    MT_FIELD("Sent", "bytes_sent"),
    MT_FIELD("Longest on rank", "max_rank"),
    MT_FIELD("Time there", "max_seconds"),
    {0},
};

static const mt_field terminal_fields[] = {
    MT_FIELD("Call site", "function"),
    MT_FIELD("", "place"),
    MT_FIELD("per rank", "rank_seconds"),
    MT_FIELD("share", "share"),
    MT_FIELD("calls", "calls"),
    MT_FIELD("most on", "max_rank"),
    {0},
};

static mt_status add(const mt_report *report, const mt_call_time *time, mt_rows *rows)
{
    static const mt_job_site unknown = {.bytes_sent = MT_ABSENT,
                                        .bytes_received = MT_ABSENT,
                                        .polls = MT_ABSENT,
                                        .ranks = MT_ABSENT,
                                        .max_rank = MT_ABSENT,
                                        .max_ns = MT_ABSENT};
    const mt_job *job = report->job;
    const mt_job_site *site = time->is_unfinished ? &unknown : &job->sites.rows[time->row];
    bool is_only_rank = rows->for_readers && job->ranks.count == 1;
    return MT_ROW(
        rows, mt_cell_text(mt_call_time_name(job, time).text),
        MT_CALLER_CELLS(job, (int32_t)time->row), mt_cell_count(time->calls),
        mt_cell_ns(time->duration_ns), mt_cell_count(site->bytes_sent),
        mt_cell_count(site->bytes_received), mt_cell_count(site->polls), mt_cell_count(site->ranks),
        mt_cell_count(is_only_rank ? MT_ABSENT : site->max_rank),
        mt_cell_ns(is_only_rank ? MT_ABSENT : site->max_ns),
        mt_cell_count(site->place.offset ? (int64_t)site->place.offset : MT_ABSENT),
        mt_report_per_rank(report, time->duration_ns), mt_report_share(report, time->duration_ns));
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    return mt_call_times_fill(report, mt_call_times_of_sites, false, add, rows);
}

static mt_status fill_terminal(const mt_report *report, mt_rows *rows)
{
    if (mt_paths_have_layer(report->job) && report->job->pending.count == 0)
        return MT_OK;
    return mt_call_times_fill(report, mt_call_times_of_sites, true, add, rows);
}

const mt_view mt_sites_view = {
    .name = "sites",
    .description = "calls by function and call site",
    .columns = columns,
    .fill = fill,
    .html = {.tab = 3,
             .title = "Call sites",
             .about = "Summed over ranks.",
             .fields = html_fields,
             .order = "seconds"},
    .terminal = {terminal_fields, fill_terminal},
};
