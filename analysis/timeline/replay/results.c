#include "timeline/replay/results.h"

#include <math.h>
#include <string.h>

#include "base/rows.h"

typedef struct {
    mt_ideal_time ideal_end;
    mt_variants ends;
    mt_site_transfers transfers[];
} results;

mt_status mt_replay_write_results(mt_replay *replay, mt_ideal_time ideal_end, mt_bytes *bytes)
{
    size_t size = replay->transfers.count * sizeof(mt_site_transfers);
    results *found = bytes->data = calloc(1, bytes->size = sizeof *found + size);
    if (!found)
        return mt_fail_memory();
    found->ideal_end = ideal_end;
    MT_TRY(mt_replay_finish(replay, &found->ends));
    memcpy(found->transfers, replay->transfers.rows, size);
    return MT_OK;
}

static int64_t rounded(double value)
{
    return llround(fmin(fmax(value, 0), 0x1p61));
}

static mt_status list_transfers(const mt_site_transfers *sums, size_t count, mt_timeline *result)
{
    size_t next = 0;
    for (int32_t site = -1; site + 1 < (int64_t)count; site++, sums++) {
        int64_t wait_ns = 0;
        for (; next < result->path_waits.count && result->path_waits.rows[next].site <= site;
             next++)
            mt_add(&wait_ns, result->path_waits.rows[next].wait_ns);
        if (site >= 0 && (wait_ns || sums->messages > 0 || sums->latency_ns > 0))
            MT_TRY(MT_APPEND(&result->transfers, site, wait_ns, rounded(sums->latency_ns),
                             rounded(sums->bandwidth_ns), rounded(sums->messages),
                             rounded(sums->bytes)));
    }
    return MT_OK;
}

static mt_status list_gains(const results *found, const mt_ranks *ranks, mt_timeline *result)
{
    mt_timeline_totals *totals = &result->totals;
    bool has_samples = false;
    for (int32_t rank = 0; rank < ranks->count; rank++) {
        const mt_rank_facts *facts = &ranks->facts[rank];
        if (facts->is_cut || facts->was_paused)
            return MT_OK;
        has_samples |= facts->has_samples;
    }
    double active_ns = (double)(totals->run_ns - totals->stalled_ns);
    totals->predicted_ns =
        rounded((double)totals->run_ns - (active_ns - found->ends.ns[MT_IN_SCENARIO]));
    for (int32_t remedy = 0; remedy < MT_REMEDY_COUNT; remedy++) {
        bool needs_samples = remedy == MT_WITHOUT_IO || remedy == MT_WITHOUT_SLEEP ||
                             remedy == MT_WITHOUT_PREEMPTION;
        double gain_ns = fmin(active_ns - found->ends.ns[remedy], active_ns);
        if (has_samples || !needs_samples || gain_ns >= 1)
            MT_TRY(MT_APPEND(&result->gains, remedy, rounded(gain_ns)));
    }
    return MT_OK;
}

mt_status mt_replay_read_results(mt_bytes bytes, const mt_ranks *ranks, mt_timeline *result)
{
    const results *found = bytes.data;
    mt_timeline_totals *totals = &result->totals;
    if (totals->whole) { /* no network would have shortened the time in which the job stood still */
        totals->ideal_ns = MIN(found->ideal_end.ns + totals->stalled_ns, totals->run_ns);
        totals->ideal_estimated = found->ideal_end.is_guess;
    }
    MT_TRY(list_transfers(found->transfers,
                          (bytes.size - sizeof *found) / sizeof(mt_site_transfers), result));
    return ranks->input->is_selective ? MT_OK : list_gains(found, ranks, result);
}
