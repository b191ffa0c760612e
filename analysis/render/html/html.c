#include "render/html/html.h"

#include "render/html/charts.h"
#include "render/html/document.h"
#include "render/html/summary.h"
#include "render/html/tables.h"
#include "render/html/timeline.h"

enum { MAX_PAGE_BYTES = 9500 * 1000 };

/* The most that is put in the page. All are halved until it fits. */
enum { CALLS = 200000, VISITS = 20000, MESSAGES = 50000, TABLE_ROWS = 10000 };

/* The page before and after its data, put together from page/ by embed.py. */
extern const char mt_html_head[], mt_html_tail[];

static char *make_data(const mt_report *report, int halvings)
{
    json_t *notes = json_array();
    json_t *timeline = mt_html_timeline(report, MESSAGES >> halvings, &notes);
    json_t *detail = mt_html_detail(report->job, CALLS >> halvings, VISITS >> halvings, &notes);
    json_t *data =
        json_pack("{so so so so so so}", "summary", mt_html_summary(report), "charts",
                  mt_html_charts(report), "tables", mt_html_tables(report, TABLE_ROWS >> halvings),
                  "timeline", timeline, "detail", detail, "timelineNotes", notes);
    char *text = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(6));
    json_decref(data);
    return text;
}

mt_status mt_html_write(FILE *stream, const mt_report *report)
{
    char *data = make_data(report, 0);
    for (int halvings = 1;
         data && mt_html_page_size(mt_html_head, data, mt_html_tail) > MAX_PAGE_BYTES &&
         TABLE_ROWS >> halvings;
         halvings++) {
        free(data);
        data = make_data(report, halvings);
    }
    if (!data)
        return mt_fail_memory();
    mt_html_page_write(stream, mt_html_head, data, mt_html_tail);
    free(data);
    return MT_OK;
}
