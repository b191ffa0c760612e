/* The page's data, as JSON. page/data.js gives its shape. A builder returns NULL if memory is
 * short, which json_pack passes on. */
#ifndef MT_HTML_DATA_H
#define MT_HTML_DATA_H

#include <jansson.h>

#include "model/rows.h"
#include "report/findings.h"

/* The most that is put in the page, which is what bounds its size. */
typedef struct {
    int64_t calls, visits, messages, table_rows;
} mt_html_budget;

/* The most bars in a chart, and cells on a side of the matrix. */
enum { MT_HTML_MAX_GROUPS = 128 };

/* How many ranks or nodes share a bar. */
static inline int64_t mt_html_group_size(int64_t count)
{
    return count > MT_HTML_MAX_GROUPS ? (count - 1) / MT_HTML_MAX_GROUPS + 1 : 1;
}

/* Cut to a length that can be read, and free of control characters and broken UTF-8. */
json_t *mt_json_text(const char *text);
json_t *mt_json_place(const mt_job *job, int32_t site);

/* null for MT_ABSENT and for NaN. */
json_t *mt_json_count(int64_t value);
json_t *mt_json_real(double value);

/* These take the value. If memory is short, *array becomes NULL. */
void mt_json_push(json_t **array, json_t *value);
void mt_json_push_integers(json_t **array, const int64_t *values, size_t count);
#define MT_JSON_PUSH(array, ...)                                                                   \
    mt_json_push_integers(array, (const int64_t[]){__VA_ARGS__},                                   \
                          sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

/* How long each of job->ranks waited, in all and before MPI_Finalize. The caller frees it. */
typedef struct {
    int64_t all_ns, in_wall_ns;
} mt_html_waiting;
mt_html_waiting *mt_html_waiting_of_ranks(const mt_job *job);

json_t *mt_html_summary(const mt_job *job, const mt_findings *findings);
json_t *mt_html_charts(const mt_job *job);
json_t *mt_html_tables(const mt_job *job, const mt_html_budget *budget);

/* Both give null where the job has none. A file that cannot be read adds a sentence to *notes. */
json_t *mt_html_timeline(const mt_job *job, const mt_html_budget *budget, json_t **notes);
json_t *mt_html_detail(const mt_job *job, const mt_html_budget *budget, json_t **notes);

/* The page before and after its data, put together from page/ by embed.py. */
extern const char mt_html_head[], mt_html_tail[];

#endif
