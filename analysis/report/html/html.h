/* The report as one HTML file that works offline. docs/viewing.md describes it. */
#ifndef MT_HTML_HTML_H
#define MT_HTML_HTML_H

#include "report/findings.h"

/* Reads job->path for the messages, and the rank traces, if they are at hand, for the calls. */
mt_status mt_html_write(const mt_job *job, const mt_findings *findings, const char *path);

#endif
