#include "runtime/stacks/split.h"

#include <sys/param.h>

static const double MEMORY = 0.8, DOUBT = 0.01;

enum { MOST_OWED_PERIODS = 16, OWED_PER_LEEWAY = 8 };

void mt_split_note_blocked(mt_split *split, bool is_outside)
{
    split->blocked_outside = split->blocked_outside * MEMORY + is_outside;
    split->blocked_inside = split->blocked_inside * MEMORY + !is_outside;
}

int64_t mt_split_blocked(const mt_split *split, const mt_span *span)
{
    double by_time = (double)span->outside / (double)MAX(span->wall, 1);
    double share = (split->blocked_outside + DOUBT * by_time) /
                   (split->blocked_outside + split->blocked_inside + DOUBT);
    return mt_clamp((int64_t)(share * (double)span->blocked),
                    MAX(span->blocked - (span->wall - span->outside), 0),
                    MIN(span->blocked, span->outside));
}

int64_t mt_split_most_running(const mt_span *span, int64_t blocked)
{
    return MIN(span->running, span->outside - blocked);
}

/* Cutting each span's estimate to its range would bias the sum, so what is cut is carried on. */
int64_t mt_split_running(mt_split *split, const mt_span *span, int64_t blocked, int64_t sampled,
                         int64_t period)
{
    int64_t most = mt_split_most_running(span, blocked);
    int64_t least = mt_clamp(span->outside - blocked - span->queued, 0, most);
    int64_t running = mt_clamp(split->owed + sampled, least, most);
    int64_t bound = MIN(MAX(split->owed, -split->owed) + OWED_PER_LEEWAY * (most - least),
                        MOST_OWED_PERIODS * period);
    bound = MAX(bound, period);
    split->owed = mt_clamp(split->owed + sampled - running, -bound, bound);
    return running;
}
