/* The timeline: its bins, the critical path, messages, rates, and each thread's calls. */
#ifndef MT_RENDER_HTML_TIMELINE_H
#define MT_RENDER_HTML_TIMELINE_H

#include "render/html/json.h"

/* Both give null where the job has none. What cannot be shown adds a sentence to *notes. */
json_t *mt_html_timeline(const mt_report *report, int64_t most_messages, json_t **notes);
json_t *mt_html_detail(const mt_job *job, int64_t most_calls, int64_t most_visits, json_t **notes);

#endif
