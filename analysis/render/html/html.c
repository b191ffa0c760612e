#include "render/html/html.h"

#include "render/html/charts.h"
#include "render/html/detail.h"
#include "render/html/document.h"
#include "render/html/profile.h"
#include "render/html/summary.h"
#include "render/html/tables.h"
#include "render/html/timeline.h"

enum { MAX_PAGE_BYTES = 9500 * 1000, TABLE_ROWS = 10000 };

/* What a page holds is halved until it fits. What is asked for as one zooms is small to be quick.
 */
enum { MOST_HALVINGS = 13, SERVED_HALVINGS = 1 };

enum { JSON_STYLE = JSON_COMPACT | JSON_REAL_PRECISION(6) };

/* The page before and after its data, put together from page/ by embed.py. */
extern const char mt_html_head[], mt_html_tail[];

typedef struct {
    const mt_report *report;
    const mt_flame_maker *maker;
    bool with_source, is_served;
} page;

static char *make_data(const page *self, int halvings)
{
    const mt_report *report = self->report;
    mt_html_code code = {.job = report->job};
    const mt_detail_request whole = {self->maker->frames, mt_focus_choose(report),
                                     mt_chart_span(report->job), halvings + self->is_served};
    json_t *timeline = mt_html_timeline(report);
    json_t *detail = json_is_null(timeline) ? json_null() : mt_html_detail(&whole, &code);
    json_t *flames = mt_html_flames(self->maker, &whole.focus, halvings, &code);
    json_t *listings = mt_html_listings(self->with_source, halvings, &code);
    json_t *data = json_pack("{sb so so so so so so so so so}", "isServed", self->is_served,     //
                             "summary", mt_html_summary(report), "names", mt_html_names(report), //
                             "charts", mt_html_charts(report, halvings),                         //
                             "tables", mt_html_tables(report, TABLE_ROWS >> halvings),           //
                             "timeline", timeline, "detail", detail, "flames", flames,           //
                             "listings", listings, "code", mt_html_code_end(&code));
    char *text = json_dumps(data, JSON_STYLE);
    json_decref(data);
    return text;
}

static mt_status write_page(FILE *stream, const page *self)
{
    char *data = make_data(self, 0);
    for (int halvings = 1; data && halvings <= MOST_HALVINGS &&
                           mt_html_page_size(mt_html_head, data, mt_html_tail) > MAX_PAGE_BYTES;
         halvings++) {
        free(data);
        data = make_data(self, halvings);
    }
    if (!data)
        return mt_fail_memory();
    mt_html_page_write(stream, mt_html_head, data, mt_html_tail);
    free(data);
    return MT_OK;
}

mt_status mt_html_write(FILE *stream, const mt_report *report, bool with_source)
{
    mt_flame_maker maker;
    mt_status status = mt_flame_maker_open(report->job, &maker);
    if (status == MT_OK)
        status = write_page(stream, &(page){report, &maker, .with_source = with_source});
    mt_flame_maker_close(&maker);
    return status;
}

mt_status mt_html_write_served(FILE *stream, const mt_report *report, const mt_flame_maker *maker)
{
    return write_page(stream, &(page){report, maker, .with_source = true, .is_served = true});
}

/* Takes the part, and ends the code. */
static mt_status write_part(FILE *stream, json_t *part, mt_html_code *code)
{
    json_t *whole = json_pack("{so so}", "part", part, "code", mt_html_code_end(code));
    int failed = json_dumpf(whole, stream, JSON_STYLE);
    json_decref(whole);
    return failed ? mt_fail_memory() : MT_OK;
}

mt_status mt_html_write_detail(FILE *stream, const mt_flame_maker *maker, int64_t first_rank,
                               int64_t last_rank, mt_span span)
{
    mt_html_code code = {.job = maker->job};
    const mt_detail_request request = {
        maker->frames, mt_focus_between(maker->job, first_rank, last_rank), span, SERVED_HALVINGS};
    return write_part(stream, mt_html_detail(&request, &code), &code);
}

mt_status mt_html_write_flame(FILE *stream, const mt_flame_maker *maker, const mt_job_rank *rank)
{
    mt_html_code code = {.job = maker->job};
    return write_part(stream, mt_html_flame(maker, rank, &code), &code);
}

mt_status mt_html_write_pairs(FILE *stream, const mt_job *job, mt_square square)
{
    return write_part(stream, mt_html_pairs(job, square, 0), &(mt_html_code){.job = job});
}
