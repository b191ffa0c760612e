#include "views/charts/call_labels.h"

#include <stdio.h>

typedef struct {
    int64_t key; /* the call's row */
    mt_label *label;
} call_by_row;

typedef struct {
    struct {
        int64_t start_ns, thread;
    } key;
    mt_label *label;
} call_by_start;

typedef struct {
    mt_label label;
    int64_t chief_ns; /* of the path in the label */
} site_label;

typedef struct {
    uint32_t key;
    int32_t name;
} comm_name;

typedef struct {
    mt_row_walk walk;
    const mt_chart_trace *trace;
    mt_labels *labels;
    site_label *sites;
    mt_label *drafts; /* one for each block, thread after thread */
    MT_HASH_MAP(call_by_row) by_row;
    MT_HASH_MAP(call_by_start) by_start;
    MT_HASH_MAP(comm_name) comms;
    int64_t first_row, last_row; /* of the calls that have a block to themselves */
    int64_t first_operation;     /* that one of them may have posted or completed */
} labeller;

/* Only long calls have a path of their own. The others get what is known of their site. */
static mt_status label_sites(labeller *self)
{
    const mt_profile *profile = &self->trace->profile;
    for (int32_t site = 0; (size_t)site < profile->sites.count; site++) {
        mt_label *label = &self->sites[site].label;
        *label = (mt_label){.frame = MT_NO_FRAME, .last_operation = MT_ABSENT};
        MT_TRY(mt_labels_name(self->labels, profile->sites.rows[site].function,
                              mt_chart_trace_site(self->trace, site), &label->name));
    }
    MT_EACH (path, &profile->site_paths) {
        site_label *site = &self->sites[path->site];
        if (path->frame == MT_NO_FRAME)
            continue;
        if (site->label.paths++ == 0 || path->duration_ns > site->chief_ns) {
            site->label.frame = mt_chart_trace_frame(self->trace, path->frame);
            site->chief_ns = path->duration_ns;
        }
    }
    return MT_OK;
}

static mt_status add_operation(labeller *self, mt_label *label, uint32_t comm,
                               mt_label_operation operation)
{
    comm_name *known = mt_hash_find(&self->comms, comm);
    const mt_comm_row *row = known ? NULL : mt_profile_comm(&self->trace->profile, comm);
    if (row) {
        char text[64];
        snprintf(text, sizeof text, "a communicator of %d ranks", row->size);
        if (!(known = mt_hash_at(&self->comms, comm)))
            return mt_fail_memory();
        MT_TRY(
            mt_labels_name(self->labels, *row->name ? row->name : text, MT_ABSENT, &known->name));
    }
    operation.comm = known ? known->name : MT_ABSENT;
    return mt_labels_add_operation(self->labels, label, operation);
}

static mt_status add_awaited(labeller *self, int32_t thread, mt_label *label)
{
    MT_EACH (row, &self->trace->profile.pending) {
        bool receives = row->kind == MT_OP_RECEIVE || row->kind == MT_OP_PROBE;
        if (row->thread == thread && row->kind != MT_OP_NONE)
            MT_TRY(add_operation(self, label, row->comm,
                                 (mt_label_operation){receives ? MT_ABSENT : row->bytes, MT_ABSENT,
                                                      .kind = row->kind, .peer = row->peer,
                                                      .tag = row->tag}));
    }
    return MT_OK;
}

static mt_status draft(labeller *self, int32_t thread, const mt_block *block, mt_label *label)
{
    *label = self->sites[block->what].label;
    if (block->count == MT_BLOCK_UNFINISHED)
        return add_awaited(self, thread, label);
    if (block->row < 0)
        return MT_OK;
    call_by_row *by_row = mt_hash_at(&self->by_row, block->row);
    call_by_start *by_start = mt_hash_at(&self->by_start, {block->start_ns, thread});
    if (!by_row || !by_start)
        return mt_fail_memory();
    by_row->label = by_start->label = label;
    self->first_row = MIN(self->first_row, block->row);
    self->last_row = MAX(self->last_row, block->row);
    return MT_OK;
}

static mt_status take_part(labeller *self, const mt_op_row *op, int64_t call, int32_t part)
{
    const call_by_row *found = mt_hash_find(&self->by_row, call);
    if (!found)
        return MT_OK;
    bool is_sized = !(op->flags & (MT_OP_FREED | MT_OP_UNFINISHED | MT_OP_CANCELLED));
    return add_operation(
        self, found->label, op->comm,
        (mt_label_operation){op->bytes_sent, is_sized ? op->bytes_received : MT_ABSENT,
                             .kind = op->kind, .peer = op->peer, .tag = op->tag, .part = part});
}

static mt_status pass_operation(mt_row_walk *walk, const void *row)
{
    labeller *self = (labeller *)walk;
    const mt_op_row *op = row;
    self->first_operation = walk->index;
    walk->is_done = MAX(op->call, op->end_call) >= self->first_row;
    return MT_OK;
}

static mt_status take_operation(mt_row_walk *walk, const void *row)
{
    labeller *self = (labeller *)walk;
    const mt_op_row *op = row;
    /* Threads post in another order than their calls begin, so look well past the last. */
    walk->is_done = op->call > self->last_row + MT_CHUNK_ROWS;
    if (op->call == op->end_call)
        return take_part(self, op, op->call, MT_LABEL_POSTS | MT_LABEL_COMPLETES);
    MT_TRY(take_part(self, op, op->call, MT_LABEL_POSTS));
    return take_part(self, op, op->end_call, MT_LABEL_COMPLETES);
}

static mt_status take_path(mt_row_walk *walk, const void *row)
{
    labeller *self = (labeller *)walk;
    const mt_call_path_row *path = row;
    const call_by_start *found = mt_hash_find(
        &self->by_start, {mt_job_time_ns(self->trace->clock, path->start_ns), path->thread});
    if (found) {
        found->label->frame = mt_chart_trace_frame(self->trace, path->frame);
        found->label->paths = 0;
    }
    return MT_OK;
}

static mt_status label_all(labeller *self, const int32_t *threads, mt_track *calls)
{
    MT_TRY(label_sites(self));
    mt_label *label = self->drafts;
    for (size_t i = 0; i < MT_MAX_LANE_THREADS; i++)
        MT_EACH (block, &calls->threads[i])
            MT_TRY(draft(self, threads[i], block, label++));
    if (self->by_row.count) {
        mt_file *file = self->trace->file;
        self->walk = (mt_row_walk){pass_operation, .columns = "call,end_call"};
        MT_TRY(mt_row_walk_run(&self->walk, file, &mt_rank_streams[MT_STREAM_OPERATIONS]));
        self->walk = (mt_row_walk){.take = take_operation, .first = self->first_operation};
        MT_TRY(mt_row_walk_run(&self->walk, file, &mt_rank_streams[MT_STREAM_OPERATIONS]));
        self->walk = (mt_row_walk){.take = take_path};
        MT_TRY(mt_row_walk_run(&self->walk, file, &mt_rank_streams[MT_STREAM_CALL_PATHS]));
    }
    label = self->drafts;
    for (size_t i = 0; i < MT_MAX_LANE_THREADS; i++)
        MT_EACH (block, &calls->threads[i])
            MT_TRY(mt_labels_find(self->labels, *label++, &block->what));
    return MT_OK;
}

mt_status mt_label_calls(const mt_chart_trace *trace, const int32_t *threads, mt_track *calls,
                         mt_labels *labels)
{
    labeller self = {.trace = trace,
                     .labels = labels,
                     .first_row = INT64_MAX,
                     .sites = calloc(trace->profile.sites.count + 1, sizeof *self.sites),
                     .drafts = calloc(calls->count + 1, sizeof *self.drafts)};
    mt_status status =
        self.sites && self.drafts ? label_all(&self, threads, calls) : mt_fail_memory();
    mt_hash_free(&self.by_row);
    mt_hash_free(&self.by_start);
    mt_hash_free(&self.comms);
    free(self.sites);
    free(self.drafts);
    return status;
}
