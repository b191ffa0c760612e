/* Tries every event that this machine knows of, and sorts the results into sections. */
#ifndef MT_TOOLS_SURVEY_H
#define MT_TOOLS_SURVEY_H

#include "base/array.h"
#include "base/pool.h"
#include "core/event_set.h"

typedef struct {
    const mt_event *event;
    const char *refusal; /* NULL if it can be counted */
} mt_verdict;

typedef struct {
    const char *title;
    bool is_node;        /* its counters are the whole node's */
    const char *absence; /* why it has no events at all, or NULL */
    MT_ARRAY(mt_verdict) verdicts;
} mt_section;

typedef struct {
    MT_ARRAY(mt_section) sections;
    mt_text_pool *texts;
} mt_survey;

/* Start from a zeroed survey, and free it even if this fails. */
mt_status mt_survey_take(mt_survey *survey);
void mt_survey_free(mt_survey *survey);

#endif
