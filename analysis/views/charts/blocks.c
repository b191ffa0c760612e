#include "views/charts/blocks.h"

static bool join(mt_block *last, const mt_block *next, int64_t resolution_ns)
{
    if (next->count == MT_BLOCK_UNFINISHED || last->count == MT_BLOCK_UNFINISHED ||
        resolution_ns == 0 || mt_minus(next->end_ns, last->start_ns) >= resolution_ns)
        return false;
    last->end_ns = next->end_ns;
    last->inside_ns = mt_plus(last->inside_ns, next->inside_ns);
    last->count = mt_plus(last->count, next->count);
    last->row = -1;
    if (next->longest_ns > last->longest_ns) {
        last->longest_ns = next->longest_ns;
        last->what = next->what;
        last->state = next->state;
    }
    return true;
}

/* Any two neighbouring blocks span at least the resolution, which bounds their number. */
static void coarsen(mt_track *track)
{
    int64_t first_ns = track->span_ns / (int64_t)(8 * track->most + 1) + 1;
    track->resolution_ns =
        MAX(mt_plus(track->resolution_ns, track->resolution_ns / 2 + 1), first_ns);
    track->count = 0;
    for (mt_blocks *blocks = track->threads; blocks < track->threads + MT_MAX_LANE_THREADS;
         blocks++) {
        size_t kept = 0;
        MT_EACH (block, blocks)
            if (kept == 0 || !join(&blocks->rows[kept - 1], block, track->resolution_ns))
                blocks->rows[kept++] = *block;
        blocks->count = kept;
        track->count += kept;
    }
}

mt_status mt_track_add(mt_track *track, size_t thread, mt_block block)
{
    mt_blocks *blocks = &track->threads[thread];
    if (blocks->count && join(&blocks->rows[blocks->count - 1], &block, track->resolution_ns))
        return MT_OK;
    mt_block *last = mt_array_push(blocks);
    if (!last)
        return mt_fail_memory();
    *last = block;
    if (++track->count > track->most)
        coarsen(track);
    return MT_OK;
}

void mt_track_free(mt_track *track)
{
    for (size_t i = 0; i < MT_MAX_LANE_THREADS; i++)
        free(track->threads[i].rows);
}
