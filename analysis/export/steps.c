#include "export/steps.h"

#include "base/heap.h"

typedef struct {
    const mt_export_rank *rank;
    mt_row_cursor calls, operations;
    mt_heap awaited; /* operations, by the call that completes them */
    bool is_in_call;
    int64_t start_ns, end_ns; /* of that call */
    mt_export_step step;
} stepper;

static mt_status open_calls(const mt_export_rank *rank, void **state)
{
    stepper *self = *state = calloc(1, sizeof *self);
    if (!self)
        return mt_fail_memory();
    self->rank = rank;
    self->start_ns = INT64_MIN;
    return mt_row_cursor_open(&self->calls, rank->file, &mt_rank_streams[MT_STREAM_CALLS]);
}

static mt_status open_all(const mt_export_rank *rank, void **state)
{
    MT_TRY(open_calls(rank, state));
    stepper *self = *state;
    return mt_row_cursor_open(&self->operations, rank->file,
                              &mt_rank_streams[MT_STREAM_OPERATIONS]);
}

/* Each of these three makes the next step, and says whether the selection has it. */
static bool enter_call(stepper *self, const mt_call_row *call)
{
    const mt_node_clock *clock = self->rank->clock;
    self->is_in_call = true;
    self->start_ns = mt_job_time_ns(clock, call->start_ns);
    self->end_ns = mt_job_time_ns(clock, call->start_ns + call->duration_ns + call->gap_ns);
    self->step = (mt_export_step){call->thread, MT_STEP_CALL, .call = *call};
    return mt_selection_overlaps(self->rank->selection, self->start_ns, self->end_ns);
}

static mt_status post(stepper *self, const mt_op_row *row, bool *is_chosen)
{
    const mt_call_row *call = self->calls.row;
    self->step.kind = MT_STEP_POST;
    self->step.operation = (mt_operation){*row, self->operations.index,
                                          self->rank->profile.sites.rows[call->site].function,
                                          self->start_ns, self->end_ns};
    *is_chosen = mt_selection_has_time(self->rank->selection, self->start_ns);
    if (row->end_call == MT_NO_CALL)
        return MT_OK;
    mt_operation *kept = malloc(sizeof *kept);
    if (!kept || !mt_heap_push(&self->awaited,
                               (mt_heap_entry){row->end_call, self->operations.index, kept})) {
        free(kept);
        return mt_fail_memory();
    }
    *kept = self->step.operation;
    return MT_OK;
}

static bool complete(stepper *self)
{
    mt_operation *kept = self->awaited.rows[0].item;
    mt_heap_pop(&self->awaited);
    self->step.kind = MT_STEP_COMPLETE;
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a freed one has left the heap */
    self->step.operation = *kept;
    self->step.operation.end_ns = self->end_ns;
    free(kept);
    return mt_selection_has_time(self->rank->selection, self->end_ns);
}

static mt_status next_step(void *state, const void **step)
{
    stepper *self = state;
    bool is_chosen = false;
    while (!is_chosen && self->calls.row && self->start_ns <= self->rank->selection->to_ns) {
        const mt_op_row *row = self->operations.row;
        if (!self->is_in_call) {
            is_chosen = enter_call(self, self->calls.row);
        } else if (row && row->call <= self->calls.index) {
            if (row->call == self->calls.index)
                MT_TRY(post(self, row, &is_chosen));
            MT_TRY(mt_row_cursor_advance(&self->operations));
        } else if (self->awaited.count > 0 && self->awaited.rows[0].key <= self->calls.index) {
            is_chosen = complete(self);
        } else {
            self->is_in_call = false;
            MT_TRY(mt_row_cursor_advance(&self->calls));
        }
    }
    *step = is_chosen ? &self->step : NULL;
    return MT_OK;
}

static void close_steps(void *state)
{
    stepper *self = state;
    if (!self)
        return;
    mt_reader_close(self->calls.reader);
    mt_reader_close(self->operations.reader);
    MT_EACH (entry, &self->awaited)
        free(entry->item);
    free(self->awaited.rows);
    free(self);
}

const mt_row_supply mt_step_supply = {sizeof(mt_export_step), offsetof(mt_export_step, thread),
                                      open_all, next_step, close_steps};
const mt_row_supply mt_call_step_supply = {sizeof(mt_export_step), offsetof(mt_export_step, thread),
                                           open_calls, next_step, close_steps};
