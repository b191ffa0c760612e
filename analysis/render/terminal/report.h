/* The report for a terminal. */
#ifndef MT_RENDER_TERMINAL_REPORT_H
#define MT_RENDER_TERMINAL_REPORT_H

#include <stdio.h>

#include "views/report.h"

mt_status mt_terminal_report(FILE *stream, const mt_report *report);

#endif
