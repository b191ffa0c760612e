/* From the nodes' readings of bytes on the wire to the job's table of rates. */
#ifndef MT_MODEL_RATES_H
#define MT_MODEL_RATES_H

#include "model/index.h"
#include "model/job.h"

typedef MT_ARRAY(mt_sample_row) mt_readings;

/* A rank's readings of the events that count bytes on the wire, thinned if they are many. */
mt_status mt_rates_read(mt_file *file, const mt_profile *profile, mt_readings *readings);

/* Begin with the world size alone. */
typedef struct {
    int32_t world_size;
    mt_index *index;
    MT_ARRAY(struct mt_series) series;
} mt_rates;

/* `event` is the job's row, and stands for reading->event. */
mt_status mt_rates_add(mt_rates *rates, int32_t node, int32_t event, const mt_sample_row *reading);

/* Fills job->rates, once the timeline has the clocks. */
mt_status mt_rates_finish(mt_rates *rates, mt_job *job);
void mt_rates_free(mt_rates *rates);

#endif
