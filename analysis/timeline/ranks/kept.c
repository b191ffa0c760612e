#include "timeline/ranks/kept.h"

#include <string.h>

#include "base/bisect.h"
#include "base/rows.h"

/* Where ranks' stretches overlap by chance, a part is far shorter than most, and says little. */
enum { SLIVER_PART = 8 };

static int compare_starts(const void *left, const void *right)
{
    return MT_ORDER(((const mt_time_range *)left)->start_ns,
                    ((const mt_time_range *)right)->start_ns);
}

static int64_t length_ns(const mt_kept_part *part)
{
    return part->end_ns - part->start_ns;
}

static int compare_lengths(const void *left, const void *right)
{
    return MT_ORDER(length_ns(left), length_ns(right));
}

static mt_status drop_slivers(mt_kept *kept)
{
    mt_kept_part *rows = kept->parts.rows;
    size_t inner = kept->parts.count - 2, count = 1;
    mt_kept_part *sorted = malloc((inner + 1) * sizeof *sorted);
    if (!sorted)
        return mt_fail_memory();
    memcpy(sorted, rows + 1, (inner + 1) * sizeof *sorted);
    qsort(sorted, inner, sizeof *sorted, compare_lengths);
    int64_t least_ns = length_ns(&sorted[inner ? (inner - 1) / 2 : 0]) / SLIVER_PART;
    free(sorted);
    for (size_t i = 1; i <= inner + 1; i++)
        if (i > inner || length_ns(&rows[i]) >= least_ns)
            rows[count++] = rows[i];
    kept->parts.count = count;
    return MT_OK;
}

/* The start and the end are unlike the rest, and stand only for themselves. */
static void weigh_parts(mt_kept *kept)
{
    mt_kept_part *first = kept->parts.rows, *last = first + kept->parts.count - 1;
    for (mt_kept_part *part = first + 1; part < last; part++) {
        int64_t before_ns = part->start_ns - part[-1].end_ns,
                after_ns = part[1].start_ns - part->end_ns;
        part->weight += ((double)before_ns / (part - 1 == first ? 1 : 2) +
                         (double)after_ns / (part + 1 == last ? 1 : 2)) /
                        (double)length_ns(part);
    }
}

mt_status mt_kept_find(mt_kept *kept, mt_time_ranges *gaps, int64_t run_ns, bool extrapolates)
{
    int64_t start_ns = 0;
    MT_SORT(gaps, compare_starts);
    MT_EACH (gap, gaps) {
        if (gap->start_ns > start_ns || gap == gaps->rows)
            MT_TRY(MT_APPEND(&kept->parts, start_ns, MAX(gap->start_ns, start_ns), .weight = 1));
        start_ns = MAX(start_ns, gap->end_ns);
    }
    MT_TRY(MT_APPEND(&kept->parts, start_ns, MAX(run_ns, start_ns), .weight = 1));
    if (extrapolates && kept->parts.count > 2) {
        MT_TRY(drop_slivers(kept));
        weigh_parts(kept);
    }
    for (mt_kept_part *part = kept->parts.rows + 1; part < kept->parts.rows + kept->parts.count;
         part++)
        part->before_ns = part[-1].before_ns + part[-1].weight * (double)length_ns(part - 1);
    return MT_OK;
}

/* The last that starts by then, or the first. */
static const mt_kept_part *part_before(const mt_kept *kept, int64_t time_ns)
{
    size_t low = MT_BISECT(i, 1, kept->parts.count, kept->parts.rows[i].start_ns <= time_ns) - 1;
    return &kept->parts.rows[low];
}

const mt_kept_part *mt_kept_part_at(const mt_kept *kept, int64_t time_ns)
{
    const mt_kept_part *part = part_before(kept, time_ns);
    return time_ns <= part->end_ns ? part : NULL;
}

static double weighed_until_ns(const mt_kept_part *part, int64_t time_ns)
{
    return part->before_ns + part->weight * (double)(MIN(time_ns, part->end_ns) - part->start_ns);
}

double mt_kept_weight(const mt_kept *kept, int64_t start_ns, int64_t end_ns)
{
    const mt_kept_part *last = mt_kept_part_at(kept, end_ns);
    if (!last || start_ns >= last->start_ns || start_ns >= end_ns)
        return last ? last->weight : 0;
    return (weighed_until_ns(last, end_ns) -
            weighed_until_ns(part_before(kept, start_ns), start_ns)) /
           (double)(end_ns - start_ns);
}
