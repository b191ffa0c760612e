#include "export/selection.h"

#include <stdlib.h>

mt_status mt_selection_apply(mt_selection *selection, const mt_job *job)
{
    MT_TRY(mt_rank_set_check(&selection->ranks, job->info.ranks));
    if (selection->from_ns > job->timeline.totals.run_ns)
        return mt_fail(MT_ERR_INVALID, "--from lies past the end of the run, at %g s",
                       job->timeline.totals.run_ns / 1e9);
    selection->places = calloc(job->info.ranks, sizeof *selection->places);
    if (!selection->places)
        return mt_fail_memory();
    selection->world_size = job->info.ranks;
    for (int32_t rank = 0; rank < job->info.ranks; rank++) {
        bool chosen = mt_rank_set_has(&selection->ranks, rank) && mt_job_find_rank(job, rank);
        selection->places[rank] = chosen ? selection->count++ : -1;
    }
    return selection->count > 0 ? MT_OK
                                : mt_fail(MT_ERR_NOT_FOUND, "none of those ranks has a trace");
}

void mt_selection_free(mt_selection *selection)
{
    free(selection->ranks.rows);
    free(selection->places);
}

bool mt_selection_has_message(const mt_selection *selection, const mt_message_row *message)
{
    return mt_selection_place(selection, message->sender) >= 0 &&
           mt_selection_place(selection, message->receiver) >= 0 &&
           mt_selection_has_time(selection, message->send_ns) &&
           mt_selection_has_time(selection, message->receive_ns);
}

const mt_job_rank *mt_selection_first_on_node(const mt_selection *selection, const mt_job *job,
                                              int32_t node)
{
    MT_EACH (at, &job->ranks)
        if (at->node == node && mt_selection_place(selection, at->rank) >= 0)
            return at;
    return NULL;
}
