#include "export/selection.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool take_rank(const char **text, int32_t *rank)
{
    char *end;
    *text += strspn(*text, " \t");
    if (!isdigit((unsigned char)**text))
        return false;
    long long value = strtoll(*text, &end, 10);
    *text = end + strspn(end, " \t");
    *rank = value < INT32_MAX ? value : INT32_MAX;
    return value < INT32_MAX;
}

static bool take_span(const char **text, mt_rank_span *span)
{
    if (!take_rank(text, &span->first))
        return false;
    span->last = span->first;
    if (**text != '-')
        return true;
    ++*text;
    return take_rank(text, &span->last) && span->last >= span->first;
}

mt_status mt_selection_add_ranks(mt_selection *selection, const char *text)
{
    const char *rest = text;
    do {
        mt_rank_span *span = mt_array_push(&selection->spans);
        if (!span)
            return mt_fail_memory();
        if (!take_span(&rest, span))
            return mt_fail(MT_ERR_INVALID, "'%s' is not a list of ranks, such as 0-3,8", text);
        rest += strspn(rest, ", \t");
    } while (*rest);
    return MT_OK;
}

static bool is_named(const mt_selection *selection, int32_t rank)
{
    for (size_t i = 0; i < selection->spans.count; i++)
        if (rank >= selection->spans.rows[i].first && rank <= selection->spans.rows[i].last)
            return true;
    return selection->spans.count == 0;
}

mt_status mt_selection_apply(mt_selection *selection, const mt_job *job)
{
    for (size_t i = 0; i < selection->spans.count; i++)
        if (selection->spans.rows[i].last >= job->info.ranks)
            return mt_fail(MT_ERR_INVALID, "there is no rank %d: the job has ranks 0 to %d",
                           selection->spans.rows[i].last, job->info.ranks - 1);
    if (selection->from_ns > job->timeline.totals.run_ns)
        return mt_fail(MT_ERR_INVALID, "--from lies past the end of the run, at %g s",
                       job->timeline.totals.run_ns / 1e9);
    selection->places = calloc(job->info.ranks, sizeof *selection->places);
    if (!selection->places)
        return mt_fail_memory();
    selection->world_size = job->info.ranks;
    for (int32_t rank = 0; rank < job->info.ranks; rank++) {
        bool chosen = is_named(selection, rank) && mt_job_find_rank(job, rank);
        selection->places[rank] = chosen ? selection->count++ : -1;
    }
    return selection->count > 0 ? MT_OK
                                : mt_fail(MT_ERR_NOT_FOUND, "none of those ranks has a trace");
}

void mt_selection_free(mt_selection *selection)
{
    free(selection->spans.rows);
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
