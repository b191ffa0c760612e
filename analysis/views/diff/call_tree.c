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
    bool is_mpi;
    double ns[2];      /* of the mean rank, with its children */
    double notable_ns; /* the change in those children that are worth a row */
    size_t notable;    /* how many they are */
    bool is_split;     /* they stand in its place */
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
        if (stack->thread == 0 && stack->frame >= 0)
            self->nodes.rows[of_frames[stack->frame]].ns[side] +=
                (double)stack->duration_ns / ranks;
    MT_EACH (path, &job->paths) {
        const mt_job_function *function =
            &job->functions.rows[job->sites.rows[path->site].function];
        size_t row;
        if (function->outside_wall)
            continue;
        MT_TRY(
            find_node(self, path->caller < 0 ? 0 : of_frames[path->caller], function->name, &row));
        self->nodes.rows[row].is_mpi = true;
        self->nodes.rows[row].ns[side] += (double)path->duration_ns / ranks;
    }
    return MT_OK;
}

static double change_of(const node *at)
{
    return at->ns[1] - at->ns[0];
}

static void add_up(tree *self)
{
    for (const node *at = &self->nodes.rows[self->nodes.count - 1]; at > self->nodes.rows; at--)
        for (int side = 0; side < 2; side++)
            self->nodes.rows[at->parent].ns[side] += at->ns[side];
}

/* Where time only moved, as from one function to a wait, the whole is the largest part. */
static double whole_change(const tree *self)
{
    double whole_ns = 0;
    MT_EACH (at, &self->nodes)
        whole_ns = fmax(whole_ns, fabs(change_of(at)));
    return whole_ns;
}

/* A function gives way to its notable children, as long as little of the change is lost by it. */
static void split(tree *self, double whole_ns)
{
    for (const node *at = self->nodes.rows + 1; at < self->nodes.rows + self->nodes.count; at++)
        if (fabs(change_of(at)) >= LEAST_SHARE * whole_ns) {
            self->nodes.rows[at->parent].notable++;
            self->nodes.rows[at->parent].notable_ns += change_of(at);
        }
    double spare_ns = MOST_LEFT_OUT * whole_ns;
    self->nodes.rows->is_split = true;
    for (node *at = self->nodes.rows + 1; at < self->nodes.rows + self->nodes.count; at++) {
        double lost_ns = fabs(change_of(at) - at->notable_ns);
        at->is_split = self->nodes.rows[at->parent].is_split && at->notable > 0 &&
                       lost_ns <= fmin(spare_ns, whole_ns * MOST_LEFT_OUT / 2);
        spare_ns -= at->is_split ? lost_ns : 0;
    }
}

static mt_status list(const tree *self, double whole_ns, mt_changes *changes)
{
    for (const node *at = self->nodes.rows + 1; at < self->nodes.rows + self->nodes.count; at++) {
        const node *parent = &self->nodes.rows[at->parent];
        if (at->is_split || !parent->is_split || fabs(change_of(at)) < LEAST_SHARE * whole_ns)
            continue;
        const char *name = at->is_mpi && at->parent
                               ? mt_pool_print(&changes->texts, "%s in %s", at->name, parent->name)
                               : at->name;
        if (!name)
            return mt_fail_memory();
        for (int side = 0; side < 2; side++)
            MT_TRY(mt_changes_add(changes, name, side, at->ns[side]));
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
    split(self, whole_ns);
    return list(self, whole_ns, changes);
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
