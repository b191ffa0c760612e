#include "timeline/notes.h"

#include "base/rows.h"
#include "timeline/scan/scan.h"

enum { MOST_RANK_NOTES = 8 };

static mt_status add_note(mt_timeline *result, const char *text)
{
    return text ? MT_APPEND(&result->notes, text) : mt_fail_memory();
}

static mt_status note_damage(mt_shuffle *notes, mt_timeline *result)
{
    for (size_t i = 0; i < MIN(notes->packets.count, MOST_RANK_NOTES); i++) {
        char text[MT_NOTE_SIZE];
        if (!mt_shuffle_read(notes, &notes->packets.rows[i], 0, text, notes->packets.rows[i].size))
            return mt_shuffle_status(notes);
        MT_TRY(add_note(result, mt_pool_copy(&result->texts, text, sizeof text)));
    }
    if (notes->packets.count <= MOST_RANK_NOTES)
        return MT_OK;
    return add_note(result,
                    mt_pool_print(&result->texts, "The timelines of %zu more ranks are damaged",
                                  notes->packets.count - MOST_RANK_NOTES));
}

static mt_status note_thinning(const mt_ranks *ranks, mt_timeline *result)
{
    double kept_ns = (double)(result->totals.run_ns - result->totals.left_out_ns);
    bool is_estimated = false;
    MT_EACH (part, &ranks->kept.parts)
        is_estimated |= part->weight > 1;
    return add_note(
        result,
        mt_pool_print(
            &result->texts,
            is_estimated
                ? "Waits, culprits and gains are estimates for the whole run, from the %.3f s that "
                  "all ranks' timelines kept. So are the steps' numbers after a gap"
                : "Waits, culprits and gains cover only the %.3f s that all ranks' timelines kept",
            kept_ns / 1e9));
}

mt_status mt_note_gaps(const mt_ranks *ranks, mt_shuffle *scan_notes, mt_timeline *result)
{
    bool lacks_neighbors = false, lacks_epochs = false;
    for (int32_t rank = 0; rank < ranks->count; rank++) {
        lacks_neighbors |= ranks->facts[rank].has_unknown_neighbors;
        lacks_epochs |= ranks->facts[rank].has_unknown_epochs;
    }
    MT_TRY(note_damage(scan_notes, result));
    if (ranks->kept.is_thinned)
        MT_TRY(note_thinning(ranks, result));
    if (lacks_neighbors || lacks_epochs)
        result->totals.ideal_estimated = result->totals.whole;
    if (lacks_neighbors)
        MT_TRY(add_note(result,
                        "The trace does not list the ranks' neighbours: waits in "
                        "neighbourhood collectives are missing, and transfer is an estimate"));
    if (lacks_epochs)
        MT_TRY(add_note(result, "The trace does not say whom some one-sided calls synchronised "
                                "with: their waits are missing, and transfer is overestimated"));
    return MT_OK;
}
