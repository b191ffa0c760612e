/* The step that lays each rank's samples beside its calls. */
#ifndef MT_TIMELINE_SURVEY_SURVEY_H
#define MT_TIMELINE_SURVEY_SURVEY_H

#include "timeline/engine/shuffle.h"
#include "timeline/loop/periods.h"
#include "timeline/ranks/ranks.h"

typedef struct {
    mt_shuffle samples;   /* mt_thread_sample, in job time; calls to MPI-IO are among them */
    mt_shuffle savings;   /* mt_saving */
    mt_shuffle stretches; /* mt_stretch_total */
} mt_surveyed;

/* Uses up the samples, and gives the root's periods their loads. The whole team calls it, with
 * zeroed rows. Close them also on failure. */
mt_status mt_survey_ranks(const mt_team *team, mt_ranks *ranks, mt_shuffle *spans,
                          mt_shuffle *samples, mt_periods *periods, mt_surveyed *rows);
void mt_surveyed_close(mt_surveyed *rows);

#endif
