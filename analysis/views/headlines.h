/* The sentences at the top of a report. */
#ifndef MT_VIEWS_HEADLINES_H
#define MT_VIEWS_HEADLINES_H

#include "views/lines.h"
#include "views/report.h"
#include "words/words.h"

/* "app -n 3: 4 ranks on 1 node, 2.50 s". */
mt_phrase mt_headline_title(const mt_report *report);

/* What stands in place of the findings where there are none. */
const char *mt_headline_no_findings(const mt_report *report);

/* "about 1.20 s, 24% of the run", or "up to" that; "" if the gain is not known. */
mt_phrase mt_headline_gain(const mt_report *report, const mt_finding *finding);

/* The efficiencies in one line; the HTML report has gauges for them. */
void mt_headlines_of_efficiency(const mt_report *report, mt_lines *lines);

/* Lost time, states, the main loop, the critical path, messages, files, memory and the like. */
void mt_headlines(const mt_report *report, mt_lines *lines);

#endif
