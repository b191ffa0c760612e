#include "timeline/loop/periods.h"

#include "base/rows.h"

void mt_period_finder_move(mt_period_finder *finder, int64_t time_ns)
{
    size_t low = 0, high = finder->count - 1, next = finder->at + 1;
    if (next < high && finder->rows[next].start_ns <= time_ns &&
        time_ns < finder->rows[next + 1].start_ns)
        low = high = next;
    while (low < high) {
        size_t middle = high - (high - low) / 2;
        if (finder->rows[middle].start_ns <= time_ns)
            low = middle;
        else
            high = middle - 1;
    }
    finder->at = low;
    finder->start_ns = low ? finder->rows[low].start_ns : INT64_MIN;
    finder->end_ns = low + 1 < finder->count ? finder->rows[low + 1].start_ns : INT64_MAX;
}

void mt_period_load_add(mt_period_load *sum, const mt_period_load *term)
{
    if (term->most_compute_ns > sum->most_compute_ns ||
        (term->most_compute_ns == sum->most_compute_ns && term->slowest_rank < sum->slowest_rank)) {
        sum->most_compute_ns = term->most_compute_ns;
        sum->slowest_rank = term->slowest_rank;
    }
    sum->most_work_ns = MAX(sum->most_work_ns, term->most_work_ns);
    sum->compute_ns = mt_plus(sum->compute_ns, term->compute_ns);
    sum->work_ns = mt_plus(sum->work_ns, term->work_ns);
    sum->sampled_ns = mt_plus(sum->sampled_ns, term->sampled_ns);
    sum->noise_ns = mt_plus(sum->noise_ns, term->noise_ns);
    sum->near_noise_ns = mt_plus(sum->near_noise_ns, term->near_noise_ns);
    sum->sure_work_ns = MAX(sum->sure_work_ns, term->sure_work_ns);
}
