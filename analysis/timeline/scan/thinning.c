#include "timeline/scan/thinning.h"

#include "base/rows.h"
#include "timeline/engine/partition.h"
#include "timeline/engine/shuffle_reader.h"

static mt_status add_gaps(const mt_node_clock *clock, mt_shuffle_reader *reader,
                          mt_time_ranges *all)
{
    for (const mt_time_range *gap; (gap = mt_shuffle_next(reader, mt_time_range));)
        MT_TRY(MT_APPEND(all, mt_job_time_ns(clock, gap->start_ns),
                         mt_job_time_ns(clock, gap->end_ns)));
    return MT_OK;
}

static mt_status find_on_root(mt_ranks *ranks, mt_shuffle *gaps, mt_timeline_totals *totals)
{
    mt_time_ranges all = {0};
    mt_status status = MT_OK;
    for (int32_t rank = 0; status == MT_OK && rank < ranks->count; rank++) {
        mt_shuffle_reader reader = mt_shuffle_reader_open(gaps, rank);
        status = add_gaps(mt_rank_clock(ranks, rank), &reader, &all);
        mt_shuffle_reader_close(&reader);
    }
    if (status == MT_OK)
        status = mt_kept_find(&ranks->kept, &all, totals->run_ns, !ranks->input->counts_kept_only);
    free(all.rows);
    totals->left_out_ns = totals->run_ns;
    MT_EACH (part, &ranks->kept.parts) {
        int64_t ns = part->end_ns - part->start_ns;
        totals->left_out_ns = MAX(totals->left_out_ns - ns, 1);
        totals->covered_ns = (int64_t)(part->before_ns + part->weight * (double)ns + 0.5);
    }
    return status == MT_OK ? mt_shuffle_status(gaps) : status;
}

mt_status mt_find_kept_parts(const mt_team *team, mt_ranks *ranks, mt_shuffle *gaps,
                             mt_timeline_totals *totals)
{
    mt_kept *kept = &ranks->kept;
    MT_TRY(mt_shuffle_deliver_to(gaps, team, 0));
    for (int32_t rank = 0; rank < ranks->count; rank++)
        kept->is_thinned |= ranks->facts[rank].left_out_ns > 0;
    if (!kept->is_thinned)
        return MT_OK;
    MT_TRY(mt_team_agree(team, team->process == 0 ? find_on_root(ranks, gaps, totals) : MT_OK));
    size_t count = kept->parts.count;
    MT_TRY(mt_copy_from_root(team, &count, sizeof count));
    MT_TRY(mt_team_agree(team, mt_array_at(&kept->parts, count - 1) ? MT_OK : mt_fail_memory()));
    return mt_copy_from_root(team, kept->parts.rows, count * sizeof *kept->parts.rows);
}
