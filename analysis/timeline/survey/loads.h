/* Sums what ranks did in each period of the main loop. Times are job time. */
#ifndef MT_TIMELINE_SURVEY_LOADS_H
#define MT_TIMELINE_SURVEY_LOADS_H

#include "timeline/loop/periods.h"
#include "timeline/ranks/sample.h"

typedef enum {
    MT_LOAD_COMPUTE,
    MT_LOAD_FILE,
    MT_LOAD_SAMPLED,
    MT_LOAD_NOISE,
    MT_LOAD_NOISE_IN_CALLS,
    MT_LOAD_NEAR_NOISE,
    MT_LOAD_PART_COUNT,
} mt_load_part;

/* One thread's. Zero is the one that was never opened, or that has no periods. */
typedef struct {
    mt_period_finder finder;
    int64_t (*own_ns)[MT_LOAD_PART_COUNT]; /* of the rank at hand */
    mt_period_load *sums;
} mt_loads;

/* Close them also on failure. */
mt_status mt_loads_open(mt_loads *loads, const mt_periods *periods);
void mt_loads_close(mt_loads *loads);

void mt_loads_spread(mt_loads *loads, mt_load_part part, int64_t start_ns, int64_t end_ns,
                     int64_t amount_ns);

/* Spreads amount_ns evenly from start_ns to end_ns. */
static inline void mt_loads_add(mt_loads *loads, mt_load_part part, int64_t start_ns,
                                int64_t end_ns, int64_t amount_ns)
{
    if (start_ns >= loads->finder.start_ns && end_ns <= loads->finder.end_ns)
        loads->own_ns[loads->finder.at][part] += amount_ns;
    else
        mt_loads_spread(loads, part, start_ns, end_ns, amount_ns);
}

void mt_loads_add_sample(mt_loads *loads, const mt_thread_sample *sample);

/* Adds the rank at hand to the sums. Its work is left out unless it `counts`. */
void mt_loads_end_rank(mt_loads *loads, int32_t rank, int64_t sample_period_ns, bool counts);

#endif
