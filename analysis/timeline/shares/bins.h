/* The picture of bounded size: time summed by lanes of ranks and bins of job time. */
#ifndef MT_TIMELINE_SHARES_BINS_H
#define MT_TIMELINE_SHARES_BINS_H

#include "timeline/tables/tables.h"

/* Zero is the one that was never opened; free(bins.cells_ns) ends it. */
typedef struct {
    const mt_timeline_totals *shape;
    int64_t *cells_ns;                     /* lane * bins + bin */
    int64_t bin, bin_start_ns, bin_end_ns; /* the one last added to */
} mt_bins;

/* Sets the totals' lanes and bins, from their run time. */
void mt_bins_choose_shape(mt_timeline_totals *totals, int32_t rank_count);

static inline size_t mt_bins_cell_count(const mt_timeline_totals *shape)
{
    return (size_t)shape->lanes * (size_t)shape->bins;
}

mt_status mt_bins_open(mt_bins *bins, const mt_timeline_totals *shape);

static inline int64_t *mt_bins_lane(const mt_bins *bins, int32_t rank)
{
    return bins->cells_ns +
           (size_t)(rank / bins->shape->ranks_per_lane) * (size_t)bins->shape->bins;
}

/* The part of amount_ns that falls before time_ns, if it is spread from start_ns to end_ns. */
static inline int64_t mt_part_before(int64_t time_ns, int64_t start_ns, int64_t end_ns,
                                     int64_t amount_ns)
{
    if (time_ns >= end_ns)
        return amount_ns;
    if (time_ns <= start_ns)
        return 0;
    if (amount_ns == end_ns - start_ns)
        return time_ns - start_ns;
    return (int64_t)((__int128)amount_ns * (time_ns - start_ns) / (end_ns - start_ns));
}

void mt_bins_spread(mt_bins *bins, int64_t *lane, int64_t start_ns, int64_t end_ns,
                    int64_t amount_ns);

/* Spreads amount_ns evenly from start_ns to end_ns. Nearly always that lies in the same bin as the
 * time before, which saves dividing. */
static inline void mt_bins_add(mt_bins *bins, int64_t *lane, int64_t start_ns, int64_t end_ns,
                               int64_t amount_ns)
{
    if (start_ns >= bins->bin_start_ns && end_ns <= bins->bin_end_ns)
        lane[bins->bin] += amount_ns;
    else
        mt_bins_spread(bins, lane, start_ns, end_ns, amount_ns);
}

#endif
