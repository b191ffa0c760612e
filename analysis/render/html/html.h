/* The report as one HTML file that works offline. docs/viewing.md describes it. */
#ifndef MT_RENDER_HTML_HTML_H
#define MT_RENDER_HTML_HTML_H

#include <stdio.h>

#include "views/report.h"

/* Reads job->path for the messages, and the rank traces, if they are at hand, for the calls. The
 * caller checks the stream for errors. */
mt_status mt_html_write(FILE *stream, const mt_report *report);

#endif
