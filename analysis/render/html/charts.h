/* Time per rank, the communication matrix, the sizes of messages and the steps of the main loop. */
#ifndef MT_RENDER_HTML_CHARTS_H
#define MT_RENDER_HTML_CHARTS_H

#include "render/html/json.h"
#include "views/charts/charts.h"

json_t *mt_html_charts(const mt_report *report, int halvings);
json_t *mt_html_pairs(const mt_job *job, mt_square square, int halvings);

/* What the numbers in the page's data stand for. */
json_t *mt_html_names(const mt_report *report);

#endif
