#include "findings/outline.h"

#include "base/hash_map.h"
#include "model/frames.h"

#define TRUNK 0.7 /* of its caller's time, that a function on the trunk has */
#define LEAST_BRANCH 0.05

enum { MOST_BRANCHES = 4, MOST_OF_TRUNK = 5, LEAST_SAMPLES = 10 };

/* The tree of frames without lines, and without the code that a user would not know. */
typedef struct {
    int32_t parent, routine;
    double ns; /* with what it called, MPI included */
} node;

typedef struct {
    struct {
        int32_t parent, routine;
    } key;
    int32_t node;
} child;

typedef struct {
    const mt_job *job;
    MT_ARRAY(node) nodes; /* the first is the root */
    MT_HASH_MAP(child) children;
    int32_t *node_of_frame;
} tree;

static mt_status add_frame(tree *self, int32_t frame)
{
    const mt_job_frame *row = &self->job->frames.rows[frame];
    const mt_job_routine *routine = mt_frame_routine(self->job, frame);
    int32_t parent = row->parent < 0 ? 0 : self->node_of_frame[row->parent];
    self->node_of_frame[frame] = parent;
    if (routine->origin == MT_CODE_SYSTEM || !routine->is_named ||
        self->nodes.rows[parent].routine == row->routine)
        return MT_OK;
    child key = {{parent, row->routine}, 0}, *found = mt_hash_at(&self->children, key.key);
    if (!found)
        return mt_fail_memory();
    if (!found->node) {
        found->node = (int32_t)self->nodes.count;
        MT_TRY(MT_APPEND(&self->nodes, parent, row->routine, 0));
    }
    self->node_of_frame[frame] = found->node;
    return MT_OK;
}

/* Time whose stack was not seen is taken to be shared like the rest. */
static void add_time(tree *self, int32_t frame, int64_t ns)
{
    if (frame >= 0)
        self->nodes.rows[self->node_of_frame[frame]].ns += (double)MAX(ns, 0);
}

static mt_status grow(tree *self)
{
    const mt_job *job = self->job;
    MT_TRY(MT_APPEND(&self->nodes, MT_ABSENT, MT_ABSENT, 0));
    for (int32_t frame = 0; (size_t)frame < job->frames.count; frame++)
        MT_TRY(add_frame(self, frame));
    MT_EACH (stack, &job->stacks)
        if (stack->thread == 0)
            add_time(self, stack->frame, stack->duration_ns);
    MT_EACH (path, &job->paths)
        if (!job->functions.rows[job->sites.rows[path->site].function].outside_wall)
            add_time(self, path->frame, path->duration_ns);
    for (size_t at = self->nodes.count; --at > 0;)
        self->nodes.rows[self->nodes.rows[at].parent].ns += self->nodes.rows[at].ns;
    return MT_OK;
}

/* The largest child, or the one that follows `after`. NULL if there is none. */
static const node *next_child(const tree *self, const node *parent, const node *after)
{
    const node *next = NULL;
    MT_EACH (each, &self->nodes) {
        bool follows = !after || each->ns < after->ns || (each->ns == after->ns && each > after);
        if (each->parent == parent - self->nodes.rows && follows && (!next || each->ns > next->ns))
            next = each;
    }
    return next;
}

static const char *name_of(const tree *self, const node *at)
{
    return self->job->routines.rows[at->routine].name;
}

static const char *share_of(mt_finding_context *context, const tree *self, const node *at)
{
    return mt_finding_print(context, "%.200s (%s)", name_of(self, at),
                            mt_words_percent(at->ns / self->nodes.rows->ns).text);
}

/* Leaves out the functions that pass nearly all their time on. */
static const char *tell_trunk(mt_finding_context *context, const tree *self, const node *last)
{
    const node *root = self->nodes.rows, *told = last;
    const char *text = share_of(context, self, last);
    int count = 1;
    for (const node *at = root + last->parent; at != root && count < MOST_OF_TRUNK;
         at = root + at->parent)
        if (at->ns > told->ns + LEAST_BRANCH * root->ns) {
            text = mt_finding_print(context, "%s > %s", share_of(context, self, at), text);
            told = at;
            count++;
        }
    return text;
}

static const char *tell(mt_finding_context *context, const tree *self)
{
    const node *root = self->nodes.rows, *last = root, *next;
    while ((next = next_child(self, last, NULL)) && next->ns >= TRUNK * last->ns &&
           next->ns >= root->ns / 2)
        last = next;
    const char *branches = "";
    double named_ns = 0;
    for (int i = 0; i < MOST_BRANCHES && next && next->ns >= LEAST_BRANCH * root->ns; i++) {
        named_ns += next->ns;
        branches = mt_finding_print(context, "%s%s%s", branches, i ? ", " : "",
                                    share_of(context, self, next));
        next = next_child(self, last, next);
    }
    if (last == root)
        return *branches ? mt_finding_print(context, "%s %s.",
                                            named_ns > root->ns / 2
                                                ? "The time goes to"
                                                : "Of the functions that have names, the longest:",
                                            branches)
                         : "";
    return mt_finding_print(context, "The time goes to %s%s%s.", tell_trunk(context, self, last),
                            *branches ? ", and within that to " : "", branches);
}

const char *mt_outline(mt_finding_context *context)
{
    const mt_job *job = context->job;
    if (job->stacks.count == 0)
        return "";
    tree self = {.job = job, .node_of_frame = calloc(job->frames.count + 1, sizeof(int32_t))};
    bool has_grown = self.node_of_frame && grow(&self) == MT_OK;
    context->short_of_memory |= !has_grown;
    double least_ns = LEAST_SAMPLES * (double)MAX(job->ranks.rows->sample_period_ns, 0);
    const char *text = has_grown && self.nodes.rows->ns > least_ns ? tell(context, &self) : "";
    free(self.node_of_frame);
    free(self.nodes.rows);
    mt_hash_free(&self.children);
    return text;
}
