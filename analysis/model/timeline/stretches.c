#include "model/timeline/sweep.h"

static const mt_span *span_at(const mt_track *track, size_t index)
{
    return &track->recent[index % MT_KEPT_SPANS];
}

static inline mt_stretch stretch_at(const mt_track *track, size_t index)
{
    const mt_span *span = span_at(track, index), *before = span_at(track, index - 1);
    int64_t compute_ns = span->compute_ns - before->compute_ns - before->gap_ns;
    int64_t start_ns = mt_moment_ns(before->end), end_ns = mt_moment_ns(span->end);
    if (span->gap_ns > compute_ns)
        return (mt_stretch){end_ns - span->span_ns,
                            end_ns,
                            span->gap_ns,
                            {track->rank, span->site, span->site, span->region}};
    return (mt_stretch){start_ns,
                        start_ns + compute_ns,
                        compute_ns,
                        {track->rank, before->site, span->site, span->region}};
}

void mt_track_start_spans(mt_track *track, mt_merge *merge)
{
    track->spans = mt_inbox_open(&merge->mail[MT_MAIL_SPANS], track->rank);
    track->recent[0] =
        (mt_span){.end = merge->ranks[track->rank].start_ns << MT_MOMENT_BITS, .site = -1};
    track->span_count = track->first_unretired = 1;
}

/* The oldest span whose stretch counts as recent. A stretch takes the span before it too. */
static size_t oldest_stretch(const mt_track *track)
{
    return track->span_count > MT_RECENT_SPANS ? track->span_count - MT_RECENT_SPANS + 1 : 1;
}

static void keep_stretch(mt_track *track, mt_stretch stretch)
{
    while (track->old_count > 0 &&
           (track->old_count == MT_OLD_STRETCHES ||
            track->old[track->old_count - 1].compute_ns <= stretch.compute_ns))
        track->old_count--;
    track->old[track->old_count++] = stretch;
}

/* Looking from the latest back finds the few that no later one is as long as. */
static void retire_stretches(mt_track *track)
{
    size_t longest[MT_KEPT_SPANS], count = 0, end = oldest_stretch(track);
    int64_t longest_ns = INT64_MIN;
    for (size_t index = end; index-- > track->first_unretired;) {
        int64_t compute_ns = stretch_at(track, index).compute_ns;
        longest[count] = index;
        count += compute_ns > longest_ns;
        longest_ns = MAX(longest_ns, compute_ns);
    }
    while (count > 0)
        keep_stretch(track, stretch_at(track, longest[--count]));
    track->first_unretired = end;
}

/* The index of the first recent span that ends at or after the moment, else of the last. */
static size_t reach(mt_track *track, int64_t moment)
{
    while (span_at(track, track->span_count - 1)->end < moment) {
        const mt_span *next = mt_inbox_next(&track->spans);
        if (!next)
            break;
        if (track->span_count - track->first_unretired == MT_KEPT_SPANS - 1)
            retire_stretches(track);
        track->recent[track->span_count++ % MT_KEPT_SPANS] = *next;
    }
    size_t index = track->span_count - 1, oldest = oldest_stretch(track);
    while (index > oldest && span_at(track, index - 1)->end >= moment)
        index--;
    return index;
}

const mt_span *mt_track_span(mt_track *track, int64_t end)
{
    const mt_span *span = span_at(track, reach(track, end));
    return span->end == end ? span : NULL;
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

mt_origin mt_track_origin(mt_track *track, int64_t start, int64_t window_ns)
{
    size_t index = reach(track, start + 1);
    window asked = {
        mt_moment_ns(start) - window_ns, mt_moment_ns(start), 0, {track->rank, -1, -1, -1}};
    if (index > 0 && span_at(track, index - 1)->end <= start)
        asked.best = stretch_at(track, index).origin;
    for (size_t oldest = oldest_stretch(track); index >= oldest; index--) {
        mt_stretch stretch = stretch_at(track, index);
        if (!weigh(&asked, &stretch))
            return asked.best;
    }
    retire_stretches(track);
    for (size_t i = track->old_count; i > 0 && weigh(&asked, &track->old[i - 1]);)
        i--;
    return asked.best;
}
