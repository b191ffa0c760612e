#include "export/folded.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "model/frames.h"
#include "model/hotspots.h"
#include "model/output.h"
#include "model/shapes.h"
#include "model/window/window.h"

enum { NS_PER_UNIT = 1000 };

typedef struct {
    struct {
        int32_t shape, function; /* of MPI, or MT_ABSENT */
    } key;
    int64_t duration_ns;
} stack_sum;

typedef struct {
    char *stack;
    int64_t duration_ns;
} line;

typedef struct {
    const mt_job *job;
    mt_shapes shapes;
    MT_HASH_MAP(stack_sum) sums;
    MT_ARRAY(line) lines;
} folder;

static mt_status add(folder *self, int32_t frame, int32_t function, int64_t duration_ns)
{
    stack_sum *sum = mt_hash_at(&self->sums, {mt_shape_of(&self->shapes, frame), function});
    if (!sum)
        return mt_fail_memory();
    mt_add(&sum->duration_ns, duration_ns);
    return MT_OK;
}

static mt_status add_line(folder *self, const stack_sum *sum)
{
    const mt_job *job = self->job;
    char *callers = mt_frame_stack_text(job, sum->key.shape), *stack;
    const char *call = sum->key.function < 0 ? "" : job->functions.rows[sum->key.function].name;
    int length = callers ? asprintf(&stack, "%s%s%s", callers, *call ? ";" : "", call) : -1;
    free(callers);
    if (length < 0)
        return mt_fail_memory();
    mt_text_defuse(stack);
    mt_status status = MT_APPEND(&self->lines, stack, sum->duration_ns);
    if (status != MT_OK)
        free(stack);
    return status;
}

static int by_stack(const void *a, const void *b)
{
    return strcmp(((const line *)a)->stack, ((const line *)b)->stack);
}

static mt_status fold(folder *self)
{
    const mt_job *job = self->job;
    MT_TRY(mt_shapes_update(&self->shapes, job));
    MT_EACH (stack, &job->stacks)
        if (stack->state == MT_DOING_IDLE || MT_STATES_BUSY >> stack->state & 1)
            MT_TRY(add(self, stack->frame, MT_ABSENT, stack->duration_ns));
    MT_EACH (path, &job->paths) {
        int32_t function = job->sites.rows[path->site].function;
        if (!job->functions.rows[function].outside_wall)
            MT_TRY(add(self, path->frame, function, path->duration_ns));
    }
    MT_HASH_EACH (sum, &self->sums)
        MT_TRY(add_line(self, sum));
    MT_SORT(&self->lines, by_stack);
    return MT_OK;
}

/* Routines of different files may have one name. */
static void print(const folder *self, FILE *stream)
{
    MT_EACH (at, &self->lines)
        if (at + 1 < self->lines.rows + self->lines.count && by_stack(at, at + 1) == 0)
            mt_add(&at[1].duration_ns, at->duration_ns);
        else if (at->duration_ns >= NS_PER_UNIT / 2)
            fprintf(stream, "%s %" PRId64 "\n", at->stack,
                    mt_plus(at->duration_ns, NS_PER_UNIT / 2) / NS_PER_UNIT);
}

static mt_status write_job(folder *self, const char *path)
{
    mt_output output;
    if (self->job->frames.count == 0)
        return mt_fail(MT_ERR_NOT_FOUND, "no stacks were sampled in %s",
                       self->job->window.is_set ? "that part of the run" : "this run");
    MT_TRY(fold(self));
    MT_TRY(mt_output_open(&output, self->job, path, ".folded"));
    print(self, output.stream);
    MT_TRY(mt_output_close(&output, MT_OK));
    if (strcmp(path, "-") != 0 && strcmp(path, output.path) != 0)
        mt_say("wrote %s", output.path);
    return MT_OK;
}

static mt_status export_job(const mt_job *job, const char *path)
{
    folder self = {.job = job};
    mt_status status = write_job(&self, path);
    MT_EACH (at, &self.lines)
        free(at->stack);
    free(self.lines.rows);
    mt_hash_free(&self.sums);
    mt_shapes_free(&self.shapes);
    return status;
}

mt_status mt_export_folded(const mt_job *job, const mt_selection *selection, const char *path)
{
    const mt_window_request request = {MAX(selection->from_ns, 0),
                                       selection->to_ns == INT64_MAX ? 0 : MAX(selection->to_ns, 1),
                                       .ranks = selection->ranks};
    if (!mt_window_is_asked(&request))
        return export_job(job, path);
    mt_job window;
    mt_status status = mt_job_open_window(job, &request, &window);
    if (status == MT_OK)
        status = export_job(&window, path);
    mt_job_close(&window);
    return status;
}
