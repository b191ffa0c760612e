#include "views/diff/call_tree.h"

#include <math.h>

#include "base/rows.h"

/* Shares of the whole change: the least that is worth a row, and the most that may be in none. */
#define LEAST_SHARE 0.08
#define MOST_LEFT_OUT 0.2

/* Of both jobs' stacks, by their functions' names. Row 0 is the root, and parents come first. */
typedef struct {
    size_t parent;
    const char *name;
    bool is_mpi;       /* a call, or in either job a part of the layer around one */
    double ns[2];      /* of the mean rank, with its children */
    double sampled_ns; /* the part of both that samples told */
    double notable_ns; /* the change in those children that are worth a row */
    double notable_sampled_ns;
    size_t notable; /* how many they are */
    bool is_notable;
    bool is_split; /* they stand in its place */
} node;

typedef struct {
    MT_ARRAY(node) nodes;
    mt_index *index;
} tree;

static mt_status find_node(tree *self, size_t parent, const char *name, size_t *row)
{
    MT_TRY(mt_index_find(&self->index, row, "%zu %s", parent, name));
    ++*row;
    return *row < self->nodes.count ? MT_OK
                                    : MT_APPEND(&self->nodes, .parent = parent, .name = name);
}

static mt_status add_path(tree *self, const mt_job *job, int side, const size_t *of_frames,
                          const mt_job_path *path)
{
    const mt_job_function *function = &job->functions.rows[job->sites.rows[path->site].function];
    if (function->outside_wall)
        return MT_OK;
    size_t row, caller = path->caller < 0 ? 0 : of_frames[path->caller];
    MT_TRY(find_node(self, path->frame < 0 ? 0 : of_frames[path->frame], function->name, &row));
    self->nodes.rows[row].ns[side] += (double)path->duration_ns / (double)job->ranks.count;
    self->nodes.rows[row].sampled_ns += (double)path->estimated_ns / (double)job->ranks.count;
    for (; row > caller; row = self->nodes.rows[row].parent)
        self->nodes.rows[row].is_mpi = true;
    return MT_OK;
}

/* The system's frames count as their callers'. */
static mt_status add_job(tree *self, const mt_job *job, int side, size_t *of_frames)
{
    double ranks = (double)job->ranks.count;
    MT_EACH (frame, &job->frames) {
        size_t *row = &of_frames[frame - job->frames.rows];
        const mt_job_routine *routine = &job->routines.rows[frame->routine];
        *row = frame->parent < 0 ? 0 : of_frames[frame->parent];
        if (routine->origin != MT_CODE_SYSTEM)
            MT_TRY(find_node(self, *row, routine->name, row));
    }
    MT_EACH (stack, &job->stacks)
        if (stack->thread == 0 && stack->frame >= 0) {
            node *at = &self->nodes.rows[of_frames[stack->frame]];
            at->ns[side] += (double)stack->duration_ns / ranks;
            at->sampled_ns += (double)stack->duration_ns / ranks;
        }
    MT_EACH (path, &job->paths)
        MT_TRY(add_path(self, job, side, of_frames, path));
    return MT_OK;
}

static double change_of(const node *at)
{
    return at->ns[1] - at->ns[0];
}

static void add_up(tree *self)
{
    for (const node *at = &self->nodes.rows[self->nodes.count - 1]; at > self->nodes.rows; at--) {
        node *parent = &self->nodes.rows[at->parent];
        parent->sampled_ns += at->sampled_ns;
        for (int side = 0; side < 2; side++)
            parent->ns[side] += at->ns[side];
    }
}

/* Where time only moved, as from one function to a wait, the whole is the largest part. */
static double whole_change(const tree *self)
{
    double whole_ns = 0;
    MT_EACH (at, &self->nodes)
        whole_ns = fmax(whole_ns, fabs(change_of(at)));
    return whole_ns;
}

/* Whatever leads to a notable change is notable, so that changes which cancel are both seen. */
static void mark_notable(tree *self, const mt_job *const jobs[2], double whole_ns)
{
    for (node *at = &self->nodes.rows[self->nodes.count - 1]; at > self->nodes.rows; at--) {
        at->is_notable = at->notable > 0 ||
                         (fabs(change_of(at)) >= LEAST_SHARE * whole_ns &&
                          !mt_change_is_chance(jobs, change_of(at), at->sampled_ns, whole_ns));
        if (at->is_notable) {
            node *parent = &self->nodes.rows[at->parent];
            parent->notable++;
            parent->notable_ns += change_of(at);
            parent->notable_sampled_ns += at->sampled_ns;
        }
    }
}

/* A part of the run that one job hardly has is best known by where it begins. */
static bool comes_or_goes(const tree *self, const node *at)
{
    int more = at->ns[1] > at->ns[0];
    return at->ns[!more] < at->ns[more] / 5 && at->ns[more] < 0.8 * self->nodes.rows->ns[more];
}

/* A function gives way to its notable children, as long as little of the change is lost by it. */
static void split(tree *self, const mt_job *const jobs[2], double whole_ns)
{
    double spare_ns = MOST_LEFT_OUT * whole_ns;
    self->nodes.rows->is_split = true;
    for (node *at = self->nodes.rows + 1; at < self->nodes.rows + self->nodes.count; at++) {
        double lost_ns = fabs(change_of(at) - at->notable_ns);
        if (mt_change_is_chance(jobs, lost_ns, fmax(at->sampled_ns - at->notable_sampled_ns, 0),
                                whole_ns))
            lost_ns = 0;
        at->is_split = self->nodes.rows[at->parent].is_split && at->notable > 0 &&
                       !comes_or_goes(self, at) &&
                       lost_ns <= fmin(spare_ns, whole_ns * MOST_LEFT_OUT / 2);
        spare_ns -= at->is_split ? lost_ns : 0;
    }
}

static mt_status list(const tree *self, mt_changes *changes)
{
    for (const node *at = self->nodes.rows + 1; at < self->nodes.rows + self->nodes.count; at++) {
        const node *above = &self->nodes.rows[at->parent];
        if (at->is_split || !above->is_split || !at->is_notable)
            continue;
        while (above->is_mpi)
            above = &self->nodes.rows[above->parent];
        const char *name = at->is_mpi && *above->name
                               ? mt_pool_print(&changes->texts, "%s in %s", at->name, above->name)
                               : at->name;
        for (int side = 0; side < 2; side++) {
            mt_change *change = name ? mt_changes_add(changes, name, side, at->ns[side]) : NULL;
            if (!change)
                return mt_fail_memory();
            change->is_mpi = at->is_mpi;
        }
    }
    return MT_OK;
}

static mt_status compare(tree *self, const mt_job *const jobs[2], mt_changes *changes)
{
    MT_TRY(MT_APPEND(&self->nodes, .name = ""));
    for (int side = 0; side < 2; side++) {
        size_t *of_frames = calloc(jobs[side]->frames.count, sizeof *of_frames);
        mt_status status =
            of_frames ? add_job(self, jobs[side], side, of_frames) : mt_fail_memory();
        free(of_frames);
        MT_TRY(status);
        changes->whole[side] = (double)jobs[side]->info.wall_ns;
    }
    add_up(self);
    double whole_ns = whole_change(self);
    mark_notable(self, jobs, whole_ns);
    split(self, jobs, whole_ns);
    return list(self, changes);
}

mt_status mt_changes_of_call_tree(const mt_job *const jobs[2], mt_changes *changes)
{
    if (jobs[0]->frames.count == 0 || jobs[1]->frames.count == 0)
        return MT_OK;
    tree self = {0};
    mt_status status = compare(&self, jobs, changes);
    free(self.nodes.rows);
    mt_index_free(&self.index);
    return status;
}
