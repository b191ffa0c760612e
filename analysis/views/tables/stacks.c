#include "model/frames.h"
#include "model/hotspots.h"
#include "model/shapes.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("rank", RANK, "in MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("thread", ID, "its number in the rank; 0 initialised MPI"),
    MT_VIEW_COLUMN("stack", CODE, "its functions, outermost first, joined by ;"),
    MT_VIEW_COLUMN("seconds", SECONDS, "outside MPI"),
    MT_VIEW_COLUMN("idle_seconds", SECONDS, "the part without work, which is not in hotspots"),
    {0},
};

typedef struct {
    int32_t thread, shape;
    int64_t duration_ns, idle_ns;
} stack_sum;
typedef MT_ARRAY(stack_sum) stack_sums;

static int by_shape(const void *first, const void *second)
{
    const stack_sum *a = first, *b = second;
    return a->thread != b->thread ? MT_ORDER(a->thread, b->thread) : MT_ORDER(a->shape, b->shape);
}

static mt_status add(const mt_job *job, int32_t rank, const stack_sum *sum, mt_rows *rows)
{
    char *text = mt_frame_stack_text(job, sum->shape);
    if (!text)
        return mt_fail_memory();
    mt_status status =
        MT_ROW(rows, mt_cell_count(rank), mt_cell_count(sum->thread), mt_cell_text(text),
               mt_cell_ns(sum->duration_ns), mt_cell_ns(sum->idle_ns));
    free(text);
    return status;
}

static mt_status add_rank(const mt_job *job, int32_t rank, const mt_shapes *shapes,
                          stack_sums *sums, mt_rows *rows)
{
    size_t count;
    const mt_job_stack *stacks = mt_job_stacks_of(job, rank, &count);
    sums->count = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_idle = stacks[i].state == MT_DOING_IDLE;
        if (is_idle || MT_STATES_BUSY >> stacks[i].state & 1)
            MT_TRY(MT_APPEND(sums, stacks[i].thread, mt_shape_of(shapes, stacks[i].frame),
                             stacks[i].duration_ns, is_idle ? stacks[i].duration_ns : 0));
    }
    MT_SORT(sums, by_shape);
    MT_EACH (sum, sums)
        if (sum + 1 < sums->rows + sums->count && by_shape(sum, sum + 1) == 0) {
            mt_add(&sum[1].duration_ns, sum->duration_ns);
            mt_add(&sum[1].idle_ns, sum->idle_ns);
        } else {
            MT_TRY(add(job, rank, sum, rows));
        }
    return MT_OK;
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    const mt_job *job = report->job;
    mt_shapes shapes = {0};
    stack_sums sums = {0};
    mt_status status = mt_shapes_update(&shapes, job);
    for (size_t i = 0; i < job->ranks.count && status == MT_OK; i++)
        status = add_rank(job, job->ranks.rows[i].rank, &shapes, &sums, rows);
    free(sums.rows);
    mt_shapes_free(&shapes);
    return status;
}

const mt_view mt_stacks_view = {
    .name = "stacks",
    .description = "each thread's time outside MPI, by stack",
    .columns = columns,
    .fill = fill,
    .needs = MT_NEEDS_STACKS,
    .html = {.is_drawn = true},
};
