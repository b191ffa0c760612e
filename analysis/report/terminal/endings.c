/* For a job that did not finish: how each rank ended and where it stood, like ranks together. */
#include <string.h>

#include "model/index.h"
#include "model/rank_list.h"
#include "model/rows.h"
#include "report/terminal/report.h"
#include "report/words.h"

typedef struct {
    int32_t ending;
    const mt_job_pending *call; /* of the first of the ranks; NULL if outside MPI */
    mt_rank_list ranks, peers;
    bool same_tag;
    int64_t longest_ns;
} group;

typedef struct {
    mt_index *index;
    MT_ARRAY(group) groups;
} grouping;

static mt_status add(grouping *all, const mt_job_rank *rank, const mt_job_pending *call)
{
    size_t row;
    MT_TRY(mt_index_find(&all->index, &row, "%d %d", rank->ending, call ? call->site : MT_ABSENT));
    if (row == all->groups.count)
        MT_TRY(MT_APPEND(&all->groups, .ending = rank->ending, .call = call, .same_tag = true,
                         .longest_ns = MT_ABSENT));
    group *found = &all->groups.rows[row];
    mt_rank_list_add(&found->ranks, rank->rank);
    if (call && found->call) {
        if (call->peer >= 0 && !mt_op_is_collective((unsigned)call->kind))
            mt_rank_list_add(&found->peers, call->peer);
        found->same_tag &= call->tag == found->call->tag;
        found->longest_ns = MAX(found->longest_ns, call->duration_ns);
    }
    return MT_OK;
}

static mt_status gather(const mt_job *job, grouping *all)
{
    size_t next = 0;
    MT_EACH (rank, &job->ranks) {
        size_t first = next;
        for (; next < job->pending.count && job->pending.rows[next].rank == rank->rank; next++)
            MT_TRY(add(all, rank, &job->pending.rows[next]));
        if (next == first)
            MT_TRY(add(all, rank, NULL));
    }
    return MT_OK;
}

static void print_group(const mt_report *report, const group *each)
{
    mt_page *page = report->page;
    const mt_job_pending *call = each->call;
    MT_GRID_CELLS(page, each->ranks.text, mt_ending_names[each->ending]);
    if (!call) {
        MT_GRID_CELLS(page, each->ending == MT_ENDING_FINALIZED ? "none" : "none: outside MPI", "",
                      "", "");
        return;
    }
    mt_grid_cell(page, "%s%s", mt_words_site(report->job, call->site).text,
                 call->polls > 0 ? ", polling" : "");
    if (each->peers.count > 4 && each->ranks.count > 1)
        mt_grid_cell(page, "various");
    else
        mt_grid_cell(page, "%s",
                     each->peers.count           ? each->peers.text
                     : call->peer == MT_PEER_ANY ? "any"
                                                 : "");
    if (!each->same_tag || call->tag < 0)
        mt_grid_cell(page, "%s",
                     !each->same_tag           ? "various"
                     : call->tag == MT_TAG_ANY ? "any"
                                               : "");
    else
        mt_grid_cell(page, "%d", call->tag);
    mt_grid_cell(page, "%s", mt_words_ns((double)each->longest_ns).text);
}

static void print_standstill(const mt_report *report)
{
    const char *line = report->standstill;
    if (!line || !*line)
        return;
    mt_page_gap(report->page);
    for (size_t shown = 0; *line && shown < report->top; shown++) {
        int length = (int)strcspn(line, "\n");
        (shown ? mt_page_text : mt_page_headline)(report->page, "", "%.*s", length, line);
        line += length + (line[length] == '\n');
    }
}

mt_status mt_report_endings(const mt_report *report)
{
    const mt_job *job = report->job;
    if (mt_job_is_finished(job))
        return MT_OK;
    print_standstill(report);
    grouping all = {0};
    mt_status status = gather(job, &all);
    size_t shown = MIN(all.groups.count, 2 * report->top);
    mt_grid_begin(report->page, "lllrrr");
    MT_GRID_CELLS(report->page, "Ranks", "ending", "unfinished call", "peer", "tag", "for");
    for (size_t i = 0; i < shown; i++)
        print_group(report, &all.groups.rows[i]);
    mt_grid_end(report->page);
    if (all.groups.count > shown)
        mt_page_text(report->page, "", "The table 'pending' of 'mpitally query' has %zu more.",
                     all.groups.count - shown);
    mt_index_free(&all.index);
    free(all.groups.rows);
    return status;
}
