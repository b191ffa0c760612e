/* The timeline: its bins, the critical path and rates. detail.h has the single calls. */
#ifndef MT_RENDER_HTML_TIMELINE_H
#define MT_RENDER_HTML_TIMELINE_H

#include "render/html/json.h"

/* null where the job has none. */
json_t *mt_html_timeline(const mt_report *report);

#endif
