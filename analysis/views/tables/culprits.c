#include "model/frames.h"
#include "views/code_cells.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("cause_rank", RANK, "the rank that was late"),
    MT_CODE_COLUMNS("the line that most of the waiting is charged to"),
    MT_VIEW_COLUMN("seconds", SECONDS, "of waiting, summed over the waiting ranks"),
    MT_VIEW_COLUMN("state", CODE, "what the late rank mostly did there, as in the table time"),
    MT_VIEW_COLUMN("called", CODE, "the library function that it mostly was in, if any"),
    {0},
};

static const mt_field html_fields[] = {
    MT_FIELD("Late rank", "cause_rank"),
    MT_FIELD("Function", "function"),
    MT_FIELD("File", "file"),
    MT_FIELD("Line", "line"),
    MT_FIELD("State", "state"),
    MT_FIELD("In", "called"),
    MT_FIELD("Waiting", "seconds"),
    {0},
};

/* The user's own function, with the largest of the timeline's rows that lie in it. */
typedef struct {
    struct {
        int32_t rank, routine;
    } key;
    const mt_culprit_row *largest;
    int64_t wait_ns;
} culprit;

typedef struct {
    MT_HASH_MAP(culprit) found;
    MT_ARRAY(culprit) list;
} culprits;

static int by_falling_wait(const void *first, const void *second)
{
    const culprit *a = first, *b = second;
    return a->wait_ns != b->wait_ns ? MT_ORDER(b->wait_ns, a->wait_ns)
                                    : MT_ORDER(a->largest, b->largest);
}

static mt_status add(const mt_job *job, const culprit *sum, mt_rows *rows)
{
    int32_t frame = sum->largest->frame, own = mt_frame_own(job, frame);
    return MT_ROW(rows, mt_cell_count(sum->key.rank), MT_CODE_CELLS(mt_code_line_at(job, own)),
                  mt_cell_ns(sum->wait_ns),
                  mt_cell_text(frame < 0 && sum->largest->state == MT_DOING_USER
                                   ? ""
                                   : mt_doing_names[sum->largest->state]),
                  mt_cell_text(own == frame ? "" : mt_frame_routine(job, frame)->name));
}

static mt_status add_up(const mt_job *job, culprits *all, mt_rows *rows)
{
    MT_EACH (row, &job->timeline.culprits) {
        int32_t own = mt_frame_own(job, row->frame);
        culprit *sum = mt_hash_at(
            &all->found, {row->cause_rank, own < 0 ? MT_ABSENT : job->frames.rows[own].routine});
        if (!sum)
            return mt_fail_memory();
        if (!sum->largest)
            sum->largest = row;
        mt_add(&sum->wait_ns, row->wait_ns);
    }
    MT_HASH_EACH (sum, &all->found)
        MT_TRY(
            MT_APPEND(&all->list, {sum->key.rank, sum->key.routine}, sum->largest, sum->wait_ns));
    MT_SORT(&all->list, by_falling_wait);
    MT_EACH (sum, &all->list)
        MT_TRY(add(job, sum, rows));
    return MT_OK;
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    culprits all = {0};
    mt_status status = add_up(report->job, &all, rows);
    mt_hash_free(&all.found);
    free(all.list.rows);
    return status;
}

const mt_view mt_culprits_view = {
    .name = "culprits",
    .description = "the code that made other ranks wait",
    .columns = columns,
    .fill = fill,
    .needs_timeline = true,
    .needs = MT_NEEDS_STACKS,
    .html = {.tab = 4,
             .about = "What the late rank ran, and the waiting rank did not, since they last met.",
             .fields = html_fields,
             .order = "seconds"},
};
