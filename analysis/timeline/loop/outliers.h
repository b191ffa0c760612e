/* Finds the few steps that took far longer than those around them. */
#ifndef MT_TIMELINE_LOOP_OUTLIERS_H
#define MT_TIMELINE_LOOP_OUTLIERS_H

#include "timeline/loop/periods.h"

/* The times are those of one step of the period. */
typedef struct {
    mt_period *period;
    int64_t number;
    double ns;
    double quiet_ns; /* without the noise that is known to lie in it */
    double least_ns; /* without all that may */
    /* mt_find_outliers sets these: the median of the quiet times around it, how far below that the
     * lower quartile is, and the median of the measured times. */
    double usual_ns, spread_ns, measured_ns;
} mt_step_time;
typedef MT_ARRAY(mt_step_time) mt_step_times;

/* The ranks' preemption, over the whole run. */
typedef struct {
    bool is_unseen; /* there was some, or a pause, that no sample shows */
    double all_ns, most_ns;
    double grain_ns; /* less than this may be recorded much later */
} mt_noise;

/* Sets the outliers' phase, and the loop's figures about them. Where noise is unseen, only those
 * that come regularly count. `values` has room for one for each step. */
void mt_find_outliers(mt_step_times *steps, const mt_noise *noise, double *values, mt_loop *loop);

#endif
