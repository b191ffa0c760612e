#include "export/otf2_stacks.h"

#include "export/names.h"
#include "export/otf2_definitions.h"
#include "export/otf2_locations.h"

typedef struct {
    mt_otf2 *otf2;
    int32_t lane, thread; /* the location's first thread and its latest, or MT_ABSENT */
    uint64_t now_ns;
    OTF2_RegionRef open[MT_MAX_EXPORT_DEPTH];
    size_t depth;
} stack_writer;

static mt_status leave_to(stack_writer *self, size_t depth)
{
    mt_otf2 *otf2 = self->otf2;
    for (; self->depth > depth; self->depth--)
        MT_OTF2_TRY(otf2, OTF2_EvtWriter_Leave(otf2->events, NULL, mt_otf2_seen(otf2, self->now_ns),
                                               self->open[self->depth - 1]));
    return MT_OK;
}

static mt_status end_lane(stack_writer *self)
{
    char text[MT_EXPORT_TEXT_SIZE];
    if (self->lane == MT_ABSENT)
        return MT_OK;
    MT_TRY(leave_to(self, 0));
    return mt_otf2_end_location(
        self->otf2, self->otf2->source->rank->rank, MT_OTF2_STACKS + self->lane,
        mt_export_text(text, "stacks of thread %d%s", self->lane,
                       self->thread == self->lane ? "" : " and later ones"));
}

/* As with calls, late threads share a location if they follow each other. */
static mt_status begin_thread(stack_writer *self, const mt_export_stack *first)
{
    if (self->lane < MT_OWN_LANES || first->start_ns < self->now_ns) {
        MT_TRY(end_lane(self));
        self->lane = first->thread;
        MT_TRY(mt_otf2_begin_location(self->otf2, self->otf2->source->rank->rank,
                                      MT_OTF2_STACKS + self->lane));
    }
    self->thread = first->thread;
    return leave_to(self, 0);
}

/* Between two spans that do not meet the thread was in MPI, and so in none of the regions. */
static mt_status write_stack(void *context, const mt_export_stack *stack)
{
    stack_writer *self = context;
    mt_otf2 *otf2 = self->otf2;
    int32_t entries[MT_MAX_EXPORT_DEPTH];
    if (stack->thread != self->thread)
        MT_TRY(begin_thread(self, stack));
    if (stack->start_ns - self->now_ns > (stack->end_ns - stack->start_ns) / 100)
        MT_TRY(leave_to(self, 0));
    size_t count = mt_export_stack_list(otf2->job, stack, entries);
    for (size_t i = 0; i < count; i++) {
        OTF2_RegionRef region;
        MT_TRY(mt_otf2_sampled_region(otf2, entries[i], &region));
        if (i < self->depth && self->open[i] == region)
            continue;
        MT_TRY(leave_to(self, i));
        self->open[self->depth++] = region;
        MT_OTF2_TRY(otf2, OTF2_EvtWriter_Enter(otf2->events, NULL,
                                               mt_otf2_seen(otf2, stack->start_ns), region));
    }
    MT_TRY(leave_to(self, count));
    self->now_ns = stack->end_ns;
    return MT_OK;
}

mt_status mt_otf2_write_stacks(mt_otf2 *otf2)
{
    stack_writer self = {otf2, MT_ABSENT, .thread = MT_ABSENT};
    MT_TRY(mt_export_each_stack(&otf2->stacks, otf2->source, write_stack, &self));
    return end_lane(&self);
}
