#include "report/html/html.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report/html/data.h"

enum { MAX_PAGE_BYTES = 9500 * 1000 };

static char *make_data(const mt_job *job, const mt_findings *findings, const mt_html_budget *budget)
{
    json_t *notes = json_array();
    json_t *timeline = mt_html_timeline(job, budget, &notes);
    json_t *detail = mt_html_detail(job, budget, &notes);
    json_t *data = json_pack("{so so so so so so}", "summary", mt_html_summary(job, findings),
                             "charts", mt_html_charts(job), "tables", mt_html_tables(job, budget),
                             "timeline", timeline, "detail", detail, "timelineNotes", notes);
    char *text = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(6));
    json_decref(data);
    return text;
}

/* Inside a script element only '<' has a meaning, and in JSON it occurs only in strings. */
static const char escaped_bracket[] = "\\u003c";

static size_t page_size(const char *data)
{
    size_t size = strlen(mt_html_head) + strlen(mt_html_tail);
    for (; *data; data++)
        size += *data == '<' ? strlen(escaped_bracket) : 1;
    return size;
}

static mt_status write_page(const char *data, const char *path)
{
    FILE *page = fopen(path, "we");
    if (!page)
        return mt_fail(MT_ERR_SYSTEM, "cannot write %s: %m", path);
    fputs(mt_html_head, page);
    for (; *data; data++) {
        if (*data == '<')
            fputs(escaped_bracket, page);
        else
            putc_unlocked(*data, page);
    }
    fputs(mt_html_tail, page);
    bool failed = ferror(page);
    if (fclose(page) != 0 || failed)
        return mt_fail(MT_ERR_SYSTEM, "cannot write %s: %m", path);
    return MT_OK;
}

mt_status mt_html_write(const mt_job *job, const mt_findings *findings, const char *path)
{
    mt_html_budget budget = {
        .calls = 200000, .visits = 20000, .messages = 50000, .table_rows = 10000};
    char *data = make_data(job, findings, &budget);
    while (data && page_size(data) > MAX_PAGE_BYTES && budget.table_rows > 1) {
        free(data);
        budget = (mt_html_budget){budget.calls / 2, budget.visits / 2, budget.messages / 2,
                                  budget.table_rows / 2};
        data = make_data(job, findings, &budget);
    }
    mt_status status = data ? write_page(data, path) : mt_fail_memory();
    free(data);
    return status;
}
