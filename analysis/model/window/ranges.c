#include "model/window/ranges.h"

#include "base/bisect.h"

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

static mt_status subtract(const mt_ranges *ranges, const mt_ranges *unwanted, mt_ranges *left)
{
    size_t next = 0;
    MT_EACH (range, ranges) {
        int64_t start_ns = range->start_ns;
        while (next < unwanted->count && unwanted->rows[next].end_ns <= start_ns)
            next++;
        for (size_t i = next; i < unwanted->count && unwanted->rows[i].start_ns < range->end_ns;
             start_ns = unwanted->rows[i++].end_ns)
            if (unwanted->rows[i].start_ns > start_ns)
                MT_TRY(MT_APPEND(left, start_ns, unwanted->rows[i].start_ns));
        if (start_ns < range->end_ns)
            MT_TRY(MT_APPEND(left, start_ns, range->end_ns));
    }
    return MT_OK;
}

mt_status mt_ranges_remove(mt_ranges *ranges, const mt_ranges *unwanted)
{
    mt_ranges left = {0};
    mt_status status = subtract(ranges, unwanted, &left);
    free(ranges->rows);
    *ranges = left;
    return status;
}

int64_t mt_ranges_overlap(const mt_ranges *ranges, int64_t start_ns, int64_t end_ns)
{
    size_t first = MT_BISECT(i, 0, ranges->count, ranges->rows[i].end_ns <= start_ns);
    int64_t sum_ns = 0;
    for (; first < ranges->count && ranges->rows[first].start_ns < end_ns; first++)
        mt_add(&sum_ns, mt_minus(MIN(end_ns, ranges->rows[first].end_ns),
                                 MAX(start_ns, ranges->rows[first].start_ns)));
    return sum_ns;
}
