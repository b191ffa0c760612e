/* For a job that did not finish: how each rank ended and where it stood, like ranks together. */
#include <stdio.h>

#include "model/index.h"
#include "model/rank_list.h"
#include "trace/rank_schema.h"
#include "views/view.h"
#include "words/words.h"

enum { FEW_PEERS = 4 };

typedef struct {
    const mt_job_rank *rank;    /* the first of them */
    const mt_job_pending *call; /* that rank's; NULL if outside MPI */
    mt_rank_list ranks, peers;
    bool same_tag;
    int64_t longest_ns;
} group;

typedef struct {
    mt_index *index;
    MT_ARRAY(group) groups;
} grouping;

static const mt_view_column columns[] = {
    MT_READERS_COLUMN("ranks", TEXT, "those that ended alike, in the same call"),
    MT_READERS_COLUMN("ending", TEXT, "how they ended"),
    MT_READERS_COLUMN("call", CODE, "the call that had not returned"),
    MT_READERS_COLUMN("peer", ID, "the ranks that it waited on"),
    MT_READERS_COLUMN("tag", ID, "the tag that it waited for"),
    MT_READERS_COLUMN("seconds", SECONDS, "the longest that one of them was in it"),
    {0},
};

static const mt_field fields[] = {
    MT_FIELD("Ranks", "ranks"),
    MT_FIELD("ending", "ending"),
    MT_FIELD("unfinished call", "call"),
    MT_FIELD("peer", "peer"),
    MT_FIELD("tag", "tag"),
    MT_FIELD("for", "seconds"),
    {0},
};

/* What the rank could not record itself may have been seen from outside. */
static mt_short_text ending_of(const mt_job_rank *rank)
{
    bool is_unknown = rank->ending == MT_ENDING_UNKNOWN;
    if (is_unknown && rank->end_signal)
        return mt_words_signal(rank->end_signal);
    mt_short_text how;
    snprintf(how.text, sizeof how.text, "%s",
             mt_ending_names[is_unknown && rank->exit_status ? MT_ENDING_EXITED : rank->ending]);
    return how;
}

static mt_status add(grouping *all, const mt_job_rank *rank, const mt_job_pending *call)
{
    size_t row;
    MT_TRY(mt_index_find(&all->index, &row, "%s %d", ending_of(rank).text,
                         call ? call->site : MT_ABSENT));
    if (row == all->groups.count)
        MT_TRY(MT_APPEND(&all->groups, .rank = rank, .call = call, .same_tag = true,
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

static mt_cell peers_of(const group *each)
{
    if (each->peers.count > FEW_PEERS && each->ranks.count > 1)
        return mt_cell_text("various");
    if (each->peers.count > 0)
        return mt_cell_text(each->peers.text);
    return mt_cell_text(each->call->peer == MT_PEER_ANY ? "any" : "");
}

static mt_cell tag_of(const group *each)
{
    if (!each->same_tag)
        return mt_cell_text("various");
    if (each->call->tag < 0)
        return mt_cell_text(each->call->tag == MT_TAG_ANY ? "any" : "");
    return mt_cell_count(each->call->tag);
}

static mt_status add_group(const mt_job *job, const group *each, mt_rows *rows)
{
    const mt_job_rank *rank = each->rank;
    mt_short_text how = ending_of(rank);
    mt_cell ranks = mt_cell_text(each->ranks.text), ending = mt_cell_text(how.text);
    mt_cell blank = mt_cell_text("");
    if (!each->call)
        return MT_ROW(
            rows, ranks, ending,
            mt_cell_text(rank->ending == MT_ENDING_FINALIZED ? "none" : "none: outside MPI"), blank,
            blank, blank);
    char call[sizeof(mt_phrase) + sizeof ", polling"];
    snprintf(call, sizeof call, "%s%s", mt_words_site(job, each->call->site).text,
             each->call->polls > 0 ? ", polling" : "");
    return MT_ROW(rows, ranks, ending, mt_cell_text(call), peers_of(each), tag_of(each),
                  mt_cell_ns(each->longest_ns));
}

static mt_status add_rest(size_t groups, mt_rows *rows)
{
    char rest[100];
    snprintf(rest, sizeof rest, "%zu more: see the table 'pending' of 'mpitally query'", groups);
    mt_cell blank = mt_cell_text("");
    return MT_ROW(rows, mt_cell_text("..."), blank, mt_cell_text(rest), blank, blank, blank);
}

static mt_status fill_up_to(const mt_job *job, size_t most, mt_rows *rows)
{
    if (mt_job_is_finished(job))
        return MT_OK;
    grouping all = {0};
    mt_status status = gather(job, &all);
    for (size_t i = 0; i < MIN(all.groups.count, most) && status == MT_OK; i++)
        status = add_group(job, &all.groups.rows[i], rows);
    if (status == MT_OK && all.groups.count > most)
        status = add_rest(all.groups.count - most, rows);
    mt_index_free(&all.index);
    free(all.groups.rows);
    return status;
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    return fill_up_to(report->job, SIZE_MAX, rows);
}

static mt_status fill_terminal(const mt_report *report, mt_rows *rows)
{
    return fill_up_to(report->job, 2 * report->top, rows);
}

const mt_view mt_endings_view = {
    .description = "how the ranks ended, and in which call",
    .columns = columns,
    .fill = fill,
    .is_of_ending = true,
    .html = {.title = "Endings", .fields = fields},
    .terminal = {fields, fill_terminal},
};
