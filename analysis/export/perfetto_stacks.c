#include "export/perfetto_stacks.h"

#include <string.h>

#include "export/names.h"

/* Perfetto takes stack 1 for "none". */
enum { FIRST_STACK = 2 };

/* A span may hold so many periods: more than a sampler makes. */
enum { MOST_REPEATS = 1 << 16 };

typedef struct {
    mt_perfetto_stacks *all;
    int32_t pid, first_other_tid;
    uint64_t period_ns;
    int32_t thread;
    uint64_t owed_ns; /* of that thread's time, which no sample stands for yet */
} rank_stacks;

static mt_status put_module(mt_perfetto_stacks *to, const char *path, uint64_t *id)
{
    char text[MT_EXPORT_TEXT_SIZE];
    size_t row;
    MT_TRY(mt_index_find_text(&to->modules, &row, path));
    *id = row + 1;
    if (row < to->module_count)
        return MT_OK;
    to->module_count++;
    Pf__Name name = PF__NAME__INIT, *names = &name, build = PF__NAME__INIT, *builds = &build;
    Pf__Mapping mapping = PF__MAPPING__INIT, *mappings = &mapping;
    Pf__Interned interned = PF__INTERNED__INIT;
    name.iid = build.iid = mapping.iid = mapping.build_id = *id;
    name.name = mt_export_text(text, "%s", path + (*path == '/'));
    build.name = (char *)"";
    mapping.path_string_ids = id;
    interned.mapping_paths = &names;
    interned.build_ids = &builds;
    interned.mappings = &mappings;
    mapping.n_path_string_ids = interned.n_mapping_paths = interned.n_build_ids = 1;
    interned.n_mappings = 1;
    return mt_perfetto_put_interned(to->stream, &interned);
}

static mt_status put_frame(mt_perfetto_stacks *to, int32_t entry)
{
    bool *is_known = mt_array_at(&to->has_frame, (size_t)entry);
    if (!is_known || *is_known)
        return is_known ? MT_OK : mt_fail_memory();
    *is_known = true;
    char state[MT_STATE_NAME_SIZE], text[MT_EXPORT_TEXT_SIZE];
    const mt_job_routine routine = mt_export_stack_entry(to->job, entry, state);
    Pf__Name name = PF__NAME__INIT, *names = &name;
    Pf__Frame frame = PF__FRAME__INIT, *frames = &frame;
    Pf__Interned interned = PF__INTERNED__INIT;
    MT_TRY(put_module(to, routine.module, &frame.mapping_id));
    name.iid = frame.iid = frame.function_name_id = frame.rel_pc = (uint64_t)entry + 1;
    name.name = mt_export_text(text, "%s", routine.name);
    interned.function_names = &names;
    interned.frames = &frames;
    interned.n_function_names = interned.n_frames = 1;
    return mt_perfetto_put_interned(to->stream, &interned);
}

static mt_status intern_stack(mt_perfetto_stacks *to, const mt_export_stack *sample, uint64_t *id)
{
    mt_perfetto_stack *known = mt_hash_at(&to->stacks, {sample->shape, (int32_t)sample->state});
    if (!known)
        return mt_fail_memory();
    if ((*id = known->id))
        return MT_OK;
    int32_t entries[MT_MAX_EXPORT_DEPTH];
    uint64_t frames[MT_MAX_EXPORT_DEPTH];
    Pf__Stack stack = PF__STACK__INIT, *stacks = &stack;
    Pf__Interned interned = PF__INTERNED__INIT;
    stack.iid = *id = known->id = FIRST_STACK + to->stacks.count - 1;
    stack.n_frame_ids = mt_export_stack_list(to->job, sample, entries);
    stack.frame_ids = frames;
    for (size_t i = 0; i < stack.n_frame_ids; i++) {
        MT_TRY(put_frame(to, entries[i]));
        frames[i] = (uint64_t)entries[i] + 1;
    }
    interned.n_callstacks = 1;
    interned.callstacks = &stacks;
    return mt_perfetto_put_interned(to->stream, &interned);
}

/* Perfetto counts samples, so there is one for each period of the time that a stack stands for. */
static mt_status put_stack(void *context, const mt_export_stack *stack)
{
    rank_stacks *self = context;
    if (stack->thread != self->thread)
        self->owed_ns = self->period_ns / 2;
    self->thread = stack->thread;
    uint64_t span_ns = stack->end_ns - stack->start_ns;
    uint64_t count = MIN((self->owed_ns + span_ns) / self->period_ns, MOST_REPEATS);
    self->owed_ns = (self->owed_ns + span_ns) % self->period_ns;
    Pf__Sample sample = PF__SAMPLE__INIT;
    Pf__Packet packet = PF__PACKET__INIT;
    sample.pid = self->pid;
    sample.tid = stack->thread ? self->first_other_tid + stack->thread - 1 : self->pid;
    packet.has_timestamp = true;
    packet.perf_sample = &sample;
    for (uint64_t left = count; left > 0; left--) {
        MT_TRY(intern_stack(self->all, stack, &sample.callstack_iid));
        packet.timestamp = stack->end_ns - (left - 1) * (span_ns / count);
        MT_TRY(mt_perfetto_put(self->all->stream, &packet));
    }
    return MT_OK;
}

mt_status mt_perfetto_put_stacks(mt_perfetto_stacks *stacks, const mt_export_rank *source,
                                 int32_t pid, int32_t first_other_tid)
{
    rank_stacks self = {stacks, pid, first_other_tid,
                        (uint64_t)source->profile.info.sample_period_ns, .thread = MT_ABSENT};
    return mt_export_each_stack(&stacks->reader, source, put_stack, &self);
}

void mt_perfetto_stacks_free(mt_perfetto_stacks *stacks)
{
    mt_stack_reader_close(&stacks->reader);
    mt_hash_free(&stacks->stacks);
    free(stacks->has_frame.rows);
    mt_index_free(&stacks->modules);
}
