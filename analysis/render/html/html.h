/* The report as one HTML page, and what a served page asks for later. docs/viewing.md describes it.
 */
#ifndef MT_RENDER_HTML_HTML_H
#define MT_RENDER_HTML_HTML_H

#include <stdio.h>

#include "views/charts/charts.h"
#include "views/charts/flame.h"
#include "views/charts/trace.h"

/* A file that works offline. Reads job->path for the messages, the rank traces, if they are at
 * hand, for the calls, and with `with_source` the hottest source lines. The caller checks the
 * stream for errors. */
mt_status mt_html_write(FILE *stream, const mt_report *report, bool with_source);

/* The same page, which asks its server for the parts below as its reader needs them. */
mt_status mt_html_write_served(FILE *stream, const mt_report *report, const mt_flame_maker *maker);

/* Each is JSON. */
mt_status mt_html_write_detail(FILE *stream, const mt_flame_maker *maker, int64_t first_rank,
                               int64_t last_rank, mt_span span);
mt_status mt_html_write_flame(FILE *stream, const mt_flame_maker *maker, const mt_job_rank *rank);
mt_status mt_html_write_pairs(FILE *stream, const mt_job *job, mt_square square);

#endif
