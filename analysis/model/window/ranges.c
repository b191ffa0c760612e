#include "model/window/ranges.h"

static int by_start(const void *a, const void *b)
{
    return MT_ORDER(((const mt_time_range *)a)->start_ns, ((const mt_time_range *)b)->start_ns);
}

void mt_ranges_settle(mt_ranges *ranges)
{
    MT_SORT(ranges, by_start);
    size_t kept = 0;
    MT_EACH (range, ranges) {
        mt_time_range *last = kept ? &ranges->rows[kept - 1] : NULL;
        if (last && range->start_ns <= last->end_ns)
            last->end_ns = MAX(last->end_ns, range->end_ns);
        else if (range->end_ns > range->start_ns)
            ranges->rows[kept++] = *range;
    }
    ranges->count = kept;
}

mt_status mt_ranges_remove(mt_ranges *ranges, mt_time_range unwanted)
{
    bool has_changed = false;
    for (size_t i = 0, count = ranges->count; i < count; i++) {
        mt_time_range range = ranges->rows[i];
        if (range.end_ns <= unwanted.start_ns || range.start_ns >= unwanted.end_ns)
            continue;
        has_changed = true;
        ranges->rows[i].end_ns = unwanted.start_ns;
        if (range.end_ns > unwanted.end_ns)
            MT_TRY(MT_APPEND(ranges, unwanted.end_ns, range.end_ns));
    }
    if (has_changed)
        mt_ranges_settle(ranges);
    return MT_OK;
}

int64_t mt_ranges_overlap(const mt_ranges *ranges, int64_t start_ns, int64_t end_ns)
{
    size_t first = 0;
    for (size_t last = ranges->count; first < last;) {
        size_t middle = first + (last - first) / 2;
        if (ranges->rows[middle].end_ns <= start_ns)
            first = middle + 1;
        else
            last = middle;
    }
    int64_t sum_ns = 0;
    for (; first < ranges->count && ranges->rows[first].start_ns < end_ns; first++)
        mt_add(&sum_ns, mt_minus(MIN(end_ns, ranges->rows[first].end_ns),
                                 MAX(start_ns, ranges->rows[first].start_ns)));
    return sum_ns;
}
