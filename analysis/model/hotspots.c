#include "model/hotspots.h"

#include "base/bisect.h"
#include "base/rows.h"
#include "model/frames.h"

typedef struct {
    size_t row; /* one more than its row in the result, or 0 */
    const mt_job_stack *last_stack;
    int64_t rank_ns; /* self time of the rank that is being added */
} routine_tally;

typedef struct {
    const mt_job *job;
    mt_hotspot_filter filter;
    mt_hotspots *result;
    routine_tally *routines;
    int64_t *frame_ns;         /* self time */
    MT_ARRAY(int32_t) frames;  /* those that have some */
    MT_ARRAY(int32_t) of_rank; /* the routines with a rank_ns */
} tally;

static mt_status begin(tally *self)
{
    self->routines = calloc(self->job->routines.count + 1, sizeof *self->routines);
    self->frame_ns = calloc(self->job->frames.count + 1, sizeof *self->frame_ns);
    return self->routines && self->frame_ns ? MT_OK : mt_fail_memory();
}

static void end(tally *self)
{
    free(self->routines);
    free(self->frame_ns);
    free(self->frames.rows);
    free(self->of_rank.rows);
}

static mt_hotspot *hotspot_of(const tally *self, int32_t routine)
{
    return &self->result->rows[self->routines[routine].row - 1];
}

static mt_status add_total(tally *self, int32_t routine, const mt_job_stack *stack)
{
    routine_tally *seen = &self->routines[routine];
    if (!seen->row) {
        MT_TRY(MT_APPEND(self->result, routine, MT_NO_FRAME, .max_rank = MT_ABSENT));
        seen->row = self->result->count;
    }
    if (seen->last_stack != stack)
        mt_add(&hotspot_of(self, routine)->total_ns, stack->duration_ns);
    seen->last_stack = stack;
    return MT_OK;
}

static mt_status add_stack(tally *self, const mt_job_stack *stack)
{
    const mt_job_frame *frames = self->job->frames.rows;
    int32_t frame = self->filter.to_own_code ? mt_frame_own(self->job, stack->frame) : stack->frame;
    for (int32_t at = frame; at >= 0; at = frames[at].parent)
        MT_TRY(add_total(self, frames[at].routine, stack));
    int32_t routine = frames[frame].routine;
    if (self->routines[routine].rank_ns == 0)
        MT_TRY(MT_APPEND(&self->of_rank, routine));
    mt_add(&self->routines[routine].rank_ns, stack->duration_ns);
    if (self->frame_ns[frame] == 0)
        MT_TRY(MT_APPEND(&self->frames, frame));
    mt_add(&self->frame_ns[frame], stack->duration_ns);
    mt_hotspot *hotspot = hotspot_of(self, routine);
    if (hotspot->frame < 0 || self->frame_ns[frame] > self->frame_ns[hotspot->frame])
        hotspot->frame = frame;
    return MT_OK;
}

static mt_status add_rank(tally *self, const mt_job_rank *rank)
{
    const mt_hotspot_filter *filter = &self->filter;
    if ((filter->rank != MT_ABSENT && rank->rank != filter->rank) ||
        (filter->group != MT_ABSENT && rank->group != filter->group))
        return MT_OK;
    size_t count;
    const mt_job_stack *stacks = mt_job_stacks_of(self->job, rank->rank, &count);
    for (size_t i = 0; i < count; i++)
        if (filter->states >> stacks[i].state & 1 && stacks[i].frame >= 0 &&
            stacks[i].duration_ns > 0)
            MT_TRY(add_stack(self, &stacks[i]));
    MT_EACH (routine, &self->of_rank) {
        mt_hotspot *hotspot = hotspot_of(self, *routine);
        int64_t rank_ns = self->routines[*routine].rank_ns;
        self->routines[*routine].rank_ns = 0;
        mt_add(&hotspot->self_ns, rank_ns);
        hotspot->min_ns = hotspot->ranks++ ? MIN(hotspot->min_ns, rank_ns) : rank_ns;
        if (rank_ns > hotspot->max_ns) {
            hotspot->max_ns = rank_ns;
            hotspot->max_rank = rank->rank;
        }
    }
    self->of_rank.count = 0;
    return MT_OK;
}

static int by_falling_time(const void *first, const void *second)
{
    const mt_hotspot *a = first, *b = second;
    if (a->self_ns != b->self_ns)
        return MT_ORDER(b->self_ns, a->self_ns);
    return a->total_ns != b->total_ns ? MT_ORDER(b->total_ns, a->total_ns)
                                      : MT_ORDER(a->routine, b->routine);
}

/* Leaves the tally ready for another result. */
static void finish(tally *self)
{
    MT_EACH (hotspot, self->result)
        self->routines[hotspot->routine].row = 0;
    MT_EACH (frame, &self->frames)
        self->frame_ns[*frame] = 0;
    self->frames.count = 0;
    MT_SORT(self->result, by_falling_time);
}

mt_status mt_hotspots_make(const mt_job *job, mt_hotspot_filter filter, mt_hotspots *hotspots)
{
    *hotspots = (mt_hotspots){0};
    tally self = {.job = job, .filter = filter, .result = hotspots};
    mt_status status = begin(&self);
    for (size_t i = 0; i < job->ranks.count && status == MT_OK; i++)
        status = add_rank(&self, &job->ranks.rows[i]);
    if (status == MT_OK)
        finish(&self);
    end(&self);
    return status;
}

mt_status mt_hotspots_by_rank(const mt_job *job, mt_hotspot_filter filter,
                              mt_status (*take)(void *context, int32_t rank, const mt_hotspots *),
                              void *context)
{
    mt_hotspots hotspots = {0};
    tally self = {.job = job, .filter = filter, .result = &hotspots};
    mt_status status = begin(&self);
    for (size_t i = 0; i < job->ranks.count && status == MT_OK; i++) {
        hotspots.count = 0;
        status = add_rank(&self, &job->ranks.rows[i]);
        finish(&self);
        if (status == MT_OK && hotspots.count > 0)
            status = take(context, job->ranks.rows[i].rank, &hotspots);
    }
    end(&self);
    free(hotspots.rows);
    return status;
}

static size_t stacks_before(const mt_job *job, int64_t rank)
{
    return MT_BISECT(i, 0, job->stacks.count, job->stacks.rows[i].rank < rank);
}

const mt_job_stack *mt_job_stacks_of(const mt_job *job, int32_t rank, size_t *count)
{
    size_t first = stacks_before(job, rank);
    *count = stacks_before(job, (int64_t)rank + 1) - first;
    return *count ? &job->stacks.rows[first] : NULL;
}
