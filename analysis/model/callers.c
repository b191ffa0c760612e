#include "model/callers.h"

#include "base/rows.h"
#include "model/frames.h"
#include "model/hotspots.h"
#include "model/origin.h"

enum { MOST_UNNAMED = 4 };

/* A routine with several calls is a layer only if other places than its main caller matter. */
#define MAIN_CALLER_SHARE 0.9

typedef struct {
    int64_t compute_ns, mpi_ns; /* with what it called */
    const mt_job_frame *caller; /* the one that led to most of mpi_ns, if one led to over half */
    int64_t lead_ns;            /* of that caller over the others, while the vote goes on */
    int64_t caller_ns;
    int32_t function; /* one of MPI's that it led to */
    bool has_other_callers, has_other_functions;
    bool is_known_layer;
} routine_use;

typedef struct {
    mt_job *job;
    routine_use *routines;
    int64_t compute_ns;
} survey;

static mt_status add_compute(survey *self)
{
    mt_hotspots hotspots;
    mt_status status = mt_hotspots_make(self->job, MT_ALL_HOTSPOTS, &hotspots);
    MT_EACH (hotspot, &hotspots) {
        self->routines[hotspot->routine].compute_ns = hotspot->total_ns;
        mt_add(&self->compute_ns, hotspot->self_ns);
    }
    free(hotspots.rows);
    return status;
}

static bool is_same_place(const mt_job_frame *a, const mt_job_frame *b)
{
    return a->routine == b->routine && a->line == b->line;
}

/* Boyer and Moore's vote for a majority, by time. */
static void vote(routine_use *use, const mt_job_frame *caller, int64_t duration_ns)
{
    bool is_same = is_same_place(caller, use->caller);
    use->has_other_callers |= !is_same;
    use->lead_ns = is_same ? mt_plus(use->lead_ns, duration_ns) : use->lead_ns - duration_ns;
    if (use->lead_ns < 0) {
        use->lead_ns = -use->lead_ns;
        use->caller = caller;
    }
}

static void add_path(survey *self, const mt_job_path *path)
{
    const mt_job_frame *frames = self->job->frames.rows;
    int32_t function = self->job->sites.rows[path->site].function;
    for (int32_t at = path->frame; at >= 0 && frames[at].parent >= 0; at = frames[at].parent) {
        routine_use *use = &self->routines[frames[at].routine];
        const mt_job_frame *caller = &frames[frames[at].parent];
        mt_add(&use->mpi_ns, path->duration_ns);
        if (!use->caller) {
            use->caller = caller;
            use->function = function;
            use->is_known_layer = mt_origin_is_mpi_layer(mt_frame_routine(self->job, at));
        }
        use->has_other_functions |= function != use->function;
        vote(use, caller, MAX(path->duration_ns, 0));
    }
}

static void count_votes(survey *self, const mt_job_path *path)
{
    const mt_job_frame *frames = self->job->frames.rows;
    for (int32_t at = path->frame; at >= 0 && frames[at].parent >= 0; at = frames[at].parent) {
        routine_use *use = &self->routines[frames[at].routine];
        if (use->caller && is_same_place(&frames[frames[at].parent], use->caller))
            mt_add(&use->caller_ns, path->duration_ns);
    }
}

static bool serves_several(const routine_use *use)
{
    return use->has_other_callers &&
           (!use->has_other_functions ||
            (double)use->caller_ns < MAIN_CALLER_SHARE * (double)use->mpi_ns);
}

/* It does next to nothing but call MPI. */
static bool is_thin(const survey *self, const routine_use *use)
{
    return use->compute_ns <= self->compute_ns / 100 ||
           (use->compute_ns <= self->compute_ns / 10 && use->compute_ns <= use->mpi_ns / 20);
}

/* A stripped library has names for its entries alone. */
static int32_t prefer_named(const mt_job *job, int32_t frame)
{
    int32_t at = frame;
    for (int steps = 0; at >= 0 && steps <= MOST_UNNAMED;
         steps++, at = job->frames.rows[at].parent) {
        const mt_job_routine *routine = mt_frame_routine(job, at);
        if (routine->is_named && routine->origin != MT_CODE_SYSTEM &&
            !mt_origin_is_mpi_layer(routine))
            return at;
    }
    return frame;
}

/* Above the known layers, the first thin routine that several places call is the program's own. */
static int32_t find_caller(const survey *self, int32_t frame)
{
    const mt_job_frame *frames = self->job->frames.rows;
    int32_t found = MT_NO_FRAME;
    bool is_in_layer = true, is_shared = false;
    for (int32_t at = frame; at >= 0; at = frames[at].parent) {
        const routine_use *use = &self->routines[frames[at].routine];
        if (mt_frame_routine(self->job, at)->origin == MT_CODE_SYSTEM)
            continue;
        if (is_in_layer || is_shared)
            found = at;
        is_in_layer = use->is_known_layer;
        if (!is_in_layer && (!is_thin(self, use) || (is_shared && !serves_several(use))))
            break;
        is_shared = serves_several(use);
    }
    return found == MT_NO_FRAME ? frame : prefer_named(self->job, found);
}

mt_status mt_callers_find(mt_job *job)
{
    survey self = {.job = job, .routines = calloc(job->routines.count + 1, sizeof(routine_use))};
    mt_status status = self.routines ? add_compute(&self) : mt_fail_memory();
    if (status == MT_OK) {
        MT_EACH (path, &job->paths)
            add_path(&self, path);
        MT_EACH (path, &job->paths)
            count_votes(&self, path);
        MT_EACH (path, &job->paths)
            path->caller = find_caller(&self, path->frame);
    }
    free(self.routines);
    return status;
}

int32_t mt_site_caller(const mt_job *job, int32_t site)
{
    const mt_job_path *best = NULL;
    MT_EACH (path, &job->paths)
        if (path->site == site && path->caller >= 0 &&
            (!best || path->wait_ns > best->wait_ns ||
             (path->wait_ns == best->wait_ns && path->duration_ns > best->duration_ns)))
            best = path;
    return best ? best->caller : MT_NO_FRAME;
}

int32_t mt_path_layer_entry(const mt_job *job, const mt_job_path *path)
{
    int32_t entry = MT_NO_FRAME;
    for (int32_t at = path->frame; at >= 0 && at != path->caller;
         at = job->frames.rows[at].parent) {
        const mt_job_routine *routine = mt_frame_routine(job, at);
        if (routine->is_named && routine->origin != MT_CODE_SYSTEM)
            entry = at;
    }
    return entry;
}
