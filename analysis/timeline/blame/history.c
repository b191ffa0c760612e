#include "timeline/blame/history.h"

#include <sys/param.h>

#include "timeline/ranks/moment.h"
#include "trace/code.h"

static const mt_span *span_at(const mt_history *history, size_t index)
{
    return &history->recent[index % MT_KEPT_SPANS];
}

static inline mt_stretch stretch_at(const mt_history *history, size_t index)
{
    const mt_span *span = span_at(history, index), *before = span_at(history, index - 1);
    int64_t compute_ns = span->compute_ns - before->compute_ns - before->gap_ns;
    int64_t start_ns = mt_moment_ns(before->end), end_ns = mt_moment_ns(span->end);
    if (span->gap_ns > compute_ns)
        return (mt_stretch){end_ns - span->span_ns,
                            end_ns,
                            span->gap_ns,
                            {history->rank, span->site, span->site, span->region}};
    return (mt_stretch){start_ns,
                        start_ns + compute_ns,
                        compute_ns,
                        {history->rank, before->site, span->site, span->region}};
}

void mt_history_open(mt_history *history, mt_shuffle *spans, int32_t rank, int64_t start_ns)
{
    history->rank = rank;
    history->start_ns = start_ns;
    history->spans = mt_shuffle_reader_open(spans, rank);
    history->recent[0] = (mt_span){.end = mt_moment_at(start_ns), .site = -1};
    history->span_count = history->first_unretired = 1;
}

/* The oldest span whose stretch counts as recent. A stretch takes the span before it too. */
static size_t oldest_stretch(const mt_history *history)
{
    return history->span_count > MT_RECENT_SPANS ? history->span_count - MT_RECENT_SPANS + 1 : 1;
}

static void keep_stretch(mt_history *history, mt_stretch stretch)
{
    while (history->old_count > 0 &&
           (history->old_count == MT_OLD_STRETCHES ||
            history->old[history->old_count - 1].compute_ns <= stretch.compute_ns))
        history->old_count--;
    history->old[history->old_count++] = stretch;
}

/* Looking from the latest back finds the few that no later one is as long as. */
static void retire_stretches(mt_history *history)
{
    size_t longest[MT_KEPT_SPANS], count = 0, end = oldest_stretch(history);
    int64_t longest_ns = INT64_MIN;
    for (size_t index = end; index-- > history->first_unretired;) {
        int64_t compute_ns = stretch_at(history, index).compute_ns;
        longest[count] = index;
        count += compute_ns > longest_ns;
        longest_ns = MAX(longest_ns, compute_ns);
    }
    while (count > 0)
        keep_stretch(history, stretch_at(history, longest[--count]));
    history->first_unretired = end;
}

/* The index of the first recent span that ends at or after the moment, else of the last. */
static size_t reach(mt_history *history, int64_t moment)
{
    while (span_at(history, history->span_count - 1)->end < moment) {
        const mt_span *next = mt_shuffle_next(&history->spans, mt_span);
        if (!next)
            break;
        if (history->span_count - history->first_unretired == MT_KEPT_SPANS - 1)
            retire_stretches(history);
        history->recent[history->span_count++ % MT_KEPT_SPANS] = *next;
    }
    size_t index = history->span_count - 1, oldest = oldest_stretch(history);
    while (index > oldest && span_at(history, index - 1)->end >= moment)
        index--;
    return index;
}

const mt_span *mt_history_call(mt_history *history, int64_t end)
{
    const mt_span *span = span_at(history, reach(history, end));
    return span->end == end ? span : NULL;
}

mt_lead_up mt_history_lead_up(mt_history *history, int64_t start, int64_t window_ns)
{
    size_t index = reach(history, start + 1), oldest = oldest_stretch(history) - 1;
    int64_t until_ns = mt_moment_ns(start), longest_ns = 0;
    int64_t since_ns = MAX(until_ns - window_ns, history->start_ns);
    mt_lead_up found = {until_ns - since_ns, 0, MT_NO_FRAME};
    for (index++; index-- > oldest && mt_moment_ns(span_at(history, index)->end) > since_ns;) {
        const mt_span *span = span_at(history, index);
        int64_t end_ns = mt_moment_ns(span->end);
        int64_t inside_ns = MIN(end_ns, until_ns) - MAX(end_ns - span->span_ns, since_ns);
        if (inside_ns <= 0)
            continue;
        if (span->gap_ns)
            inside_ns -= (int64_t)((__int128)inside_ns * span->gap_ns / span->span_ns);
        found.compute_ns = MAX(found.compute_ns - inside_ns, 0);
        found.plausible_ns += MIN(mt_span_plausible_ns(span), inside_ns);
        if (inside_ns > longest_ns) {
            longest_ns = inside_ns;
            found.call_frame = span->frame;
        }
    }
    return found;
}

typedef struct {
    int64_t start_ns, end_ns, best_ns;
    mt_origin best;
} window;

/* Stretches come latest first. Returns whether an earlier one could still do better. */
static inline bool weigh(window *asked, const mt_stretch *stretch)
{
    int64_t overlap_ns =
        MIN(stretch->end_ns, asked->end_ns) - MAX(stretch->start_ns, asked->start_ns);
    overlap_ns = MIN(overlap_ns, stretch->compute_ns);
    if (overlap_ns > asked->best_ns) {
        asked->best_ns = overlap_ns;
        asked->best = stretch->origin;
    }
    return stretch->start_ns - asked->start_ns > asked->best_ns;
}

mt_origin mt_history_origin(mt_history *history, int64_t start, int64_t window_ns)
{
    size_t index = reach(history, start + 1);
    window asked = {mt_moment_ns(start) - window_ns, mt_moment_ns(start), 0,
                    mt_origin_somewhere_on(history->rank)};
    if (index > 0 && span_at(history, index - 1)->end <= start)
        asked.best = stretch_at(history, index).origin;
    for (size_t oldest = oldest_stretch(history); index >= oldest; index--) {
        mt_stretch stretch = stretch_at(history, index);
        if (!weigh(&asked, &stretch))
            return asked.best;
    }
    retire_stretches(history);
    for (size_t i = history->old_count; i > 0 && weigh(&asked, &history->old[i - 1]);)
        i--;
    return asked.best;
}
