/* The top of the page: the job's figures, its findings and its notes. */
#ifndef MT_RENDER_HTML_SUMMARY_H
#define MT_RENDER_HTML_SUMMARY_H

#include "render/html/json.h"

json_t *mt_html_summary(const mt_report *report);

#endif
