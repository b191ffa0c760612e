#include "timeline/shares/bins.h"

#include <stdlib.h>
#include <sys/param.h>

void mt_bins_choose_shape(mt_timeline_totals *totals, int32_t rank_count)
{
    totals->ranks_per_lane = (rank_count - 1) / MT_MAX_LANES + 1;
    totals->lanes = (rank_count - 1) / totals->ranks_per_lane + 1;
    totals->bin_ns = MAX(totals->run_ns - 1, 0) / MT_MAX_BINS + 1;
    totals->bins = (int32_t)(MAX(totals->run_ns - 1, 0) / totals->bin_ns + 1);
}

mt_status mt_bins_open(mt_bins *bins, const mt_timeline_totals *shape)
{
    *bins =
        (mt_bins){shape, calloc(mt_bins_cell_count(shape), sizeof(int64_t)), 0, 0, shape->bin_ns};
    return bins->cells_ns ? MT_OK : mt_fail_memory();
}

void mt_bins_spread(mt_bins *bins, int64_t *lane, int64_t start_ns, int64_t end_ns,
                    int64_t amount_ns)
{
    int64_t bin_ns = bins->shape->bin_ns, count = bins->shape->bins, done_ns = 0;
    for (int64_t bin = MAX(start_ns, 0) / bin_ns; done_ns < amount_ns && bin < count; bin++) {
        int64_t due_ns = mt_part_before((bin + 1) * bin_ns, start_ns, end_ns, amount_ns);
        lane[bin] += due_ns - done_ns;
        done_ns = due_ns;
    }
    bins->bin = MAX(MIN(end_ns / bin_ns, count - 1), 0);
    bins->bin_start_ns = bins->bin * bin_ns;
    bins->bin_end_ns = bins->bin_start_ns + bin_ns;
}
