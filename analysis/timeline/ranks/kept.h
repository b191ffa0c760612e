/* The parts of a thinned run for which every rank has a timeline. Only there is it sure who waited
 * for whom. Each part between the first and the last also stands for the time around it. */
#ifndef MT_TIMELINE_RANKS_KEPT_H
#define MT_TIMELINE_RANKS_KEPT_H

#include "timeline/ranks/input.h"

/* In job time. */
typedef struct {
    int64_t start_ns, end_ns;
    double weight;    /* how many times its length it stands for */
    double before_ns; /* the earlier parts stand for so much */
} mt_kept_part;

typedef struct {
    bool is_thinned; /* if not, there are no parts, and all time has weight 1 */
    MT_ARRAY(mt_kept_part) parts;
} mt_kept;

typedef MT_ARRAY(mt_time_range) mt_time_ranges;

/* Takes all ranks' gaps, which it sorts. Unless it `extrapolates`, every part has weight 1. */
mt_status mt_kept_find(mt_kept *kept, mt_time_ranges *gaps, int64_t run_ns, bool extrapolates);

/* NULL if that time is in none. */
const mt_kept_part *mt_kept_part_at(const mt_kept *kept, int64_t time_ns);

/* The mean weight of an interval, or 0 if its end is in no part. The run must be thinned. */
double mt_kept_weight(const mt_kept *kept, int64_t start_ns, int64_t end_ns);

#endif
