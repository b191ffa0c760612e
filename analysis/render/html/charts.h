/* Time per rank, the communication matrix and the sizes of messages. */
#ifndef MT_RENDER_HTML_CHARTS_H
#define MT_RENDER_HTML_CHARTS_H

#include "render/html/json.h"

json_t *mt_html_charts(const mt_report *report);

#endif
