/* Ranks that are plainly alike form classes as they come. At the end, when their sizes are known,
 * each class joins the largest one whose job is not clearly another. */
#include "model/groups.h"

#include <math.h>
#include <string.h>

#include "base/rows.h"
#include "model/hotspots.h"
#include "timeline/scan/sites.h"

/* Shares of what two ranks have in common. */
#define SAME_CALLS 0.75
#define SAME_WORK 0.5
#define HARDLY_ANY 0.1

/* Samples are few, so only so large a part of a rank's work tells by its absence from another's. */
#define TELLING_SHARE 0.05
#define MAIN_PATH_SHARE 0.8

enum { MAX_CLASSES = 64, FEWEST_SAMPLES = 8, TELLING_SAMPLES = 4, ANY_PATH = -2 };

typedef struct {
    int32_t what, path;
} feature_key;

typedef struct {
    feature_key key;
    double weight;
    int32_t parent; /* of a shape */
} feature;

/* What ranks do, and how much of each. */
typedef struct {
    MT_HASH_MAP(feature) features;
    double weight;
} mixture;

typedef struct mt_rank_class {
    uint64_t program;
    int32_t ranks, group;
    int32_t sampled_ranks; /* those with enough samples to tell their work */
    double compute_ns;
    mixture calls;   /* by site and its main path; a site also has an ANY_PATH of no weight */
    mixture callers; /* the same by the site's function in the program */
    mixture work;    /* by the shape of each stack, and of all its beginnings */
    double work_ns, period_ns;
} rank_class;

static mt_status add_feature(mixture *mix, feature more)
{
    feature *found = mt_hash_at(&mix->features, more.key);
    if (!found)
        return mt_fail_memory();
    found->weight += more.weight;
    found->parent = more.parent;
    mix->weight += more.weight;
    return MT_OK;
}

static mt_status add_mixture(mixture *sum, const mixture *more)
{
    MT_HASH_EACH (each, &more->features)
        MT_TRY(add_feature(sum, *each));
    return MT_OK;
}

/* A path that was never seen may be any. */
static bool has_feature(const mixture *mix, feature_key key)
{
    if (key.path == MT_NO_FRAME)
        return mt_hash_find(&mix->features, (feature_key){key.what, ANY_PATH});
    return mt_hash_find(&mix->features, key) ||
           mt_hash_find(&mix->features, (feature_key){key.what, MT_NO_FRAME});
}

static double share_within(const mixture *part, const mixture *whole)
{
    double weight = 0;
    MT_HASH_EACH (each, &part->features)
        if (each->weight > 0 && has_feature(whole, each->key))
            weight += each->weight;
    return weight / part->weight;
}

/* Whether that share of either is found in the other. Nothing at all is found in anything. */
static bool overlap(const mixture *a, const mixture *b, double share)
{
    return a->weight == 0 || b->weight == 0 || share_within(a, b) >= share ||
           share_within(b, a) >= share;
}

/* What is left of its work without the large branches of its stacks that the other never enters. */
static double work_within(const rank_class *part, const rank_class *whole)
{
    double least_ns = fmax(TELLING_SHARE * part->work_ns, TELLING_SAMPLES * part->period_ns);
    double left_ns = part->work_ns;
    MT_HASH_EACH (branch, &part->work.features)
        if (branch->weight >= least_ns && !mt_hash_find(&whole->work.features, branch->key) &&
            (branch->parent < 0 ||
             mt_hash_find(&whole->work.features, (feature_key){branch->parent, 0})))
            left_ns -= branch->weight;
    return left_ns / part->work_ns;
}

static bool share_work(const rank_class *a, const rank_class *b, double share)
{
    return work_within(a, b) >= share || work_within(b, a) >= share;
}

static double calls_of(const mt_job *job, int32_t site, const mt_site_row *row)
{
    bool tells = !job->functions.rows[job->sites.rows[site].function].outside_wall &&
                 !(mt_site_traits(row->function) & MT_SITE_ASKS);
    return tells ? fmax((double)row->calls - (double)row->polls, 1) : 0;
}

static mt_status add_calls(rank_class *rank, int32_t site, int32_t path, double calls)
{
    MT_TRY(add_feature(&rank->calls, (feature){.key = {site, path}, .weight = calls}));
    return add_feature(&rank->calls, (feature){.key = {site, ANY_PATH}});
}

static mt_status list_calls(const mt_groups *groups, const mt_job *job, const mt_profile *profile,
                            const int32_t *frames, rank_class *rank)
{
    MT_EACH (path, &profile->site_paths) {
        const mt_site_row *row = &profile->sites.rows[path->site];
        int32_t site = mt_job_site_of(job, profile->info.rank, path->site);
        double least_ns =
            fmax(MAIN_PATH_SHARE * (double)row->duration_ns, TELLING_SAMPLES * rank->period_ns);
        if (path->frame >= 0 && (double)path->duration_ns > least_ns)
            MT_TRY(add_calls(rank, site, mt_shape_of(&groups->shapes, frames[path->frame]),
                             calls_of(job, site, row)));
    }
    MT_EACH (row, &profile->sites) {
        int32_t site =
            mt_job_site_of(job, profile->info.rank, (int32_t)(row - profile->sites.rows));
        const mt_place *place = &job->sites.rows[site].place;
        double calls = calls_of(job, site, row);
        if (calls == 0)
            continue;
        if (!mt_hash_find(&rank->calls.features, (feature_key){site, ANY_PATH}))
            MT_TRY(add_calls(rank, site, MT_NO_FRAME, calls));
        bool is_named = place->line > 0 || place->offset > 0;
        feature_key caller = {is_named ? (int32_t)mt_hash_text(place->caller) : 0, 0};
        MT_TRY(add_feature(&rank->callers, (feature){.key = caller, .weight = calls}));
    }
    return MT_OK;
}

static mt_status list_work(const mt_groups *groups, const mt_job *job, const mt_job_rank *row,
                           rank_class *rank)
{
    size_t count;
    const mt_job_stack *stacks = mt_job_stacks_of(job, row->rank, &count);
    for (size_t i = 0; i < count; i++) {
        if (!(MT_STATES_BUSY >> stacks[i].state & 1) || stacks[i].frame < 0)
            continue;
        double ns = (double)stacks[i].duration_ns;
        rank->work_ns += ns;
        for (int32_t shape = mt_shape_of(&groups->shapes, stacks[i].frame), parent; shape >= 0;
             shape = parent) {
            parent = mt_shape_of(&groups->shapes, job->frames.rows[shape].parent);
            MT_TRY(add_feature(&rank->work, (feature){{shape, 0}, ns, parent}));
        }
    }
    rank->sampled_ranks =
        rank->work_ns > fmax(FEWEST_SAMPLES * rank->period_ns, (double)row->wall_ns / 50);
    return MT_OK;
}

static bool knows_work(const rank_class *a, const rank_class *b)
{
    return 2 * a->sampled_ranks >= a->ranks && 2 * b->sampled_ranks >= b->ranks;
}

static bool are_alike(const rank_class *a, const rank_class *b)
{
    return a->program == b->program && (a->calls.weight == 0) == (b->calls.weight == 0) &&
           overlap(&a->calls, &b->calls, SAME_CALLS) &&
           (!knows_work(a, b) || share_work(a, b, HARDLY_ANY));
}

static void free_class(rank_class *class)
{
    mt_hash_free(&class->calls.features);
    mt_hash_free(&class->callers.features);
    mt_hash_free(&class->work.features);
}

static mt_status join_class(mt_groups *groups, const rank_class *rank, int32_t *number)
{
    size_t row = 0;
    while (row < groups->classes.count && !are_alike(rank, &groups->classes.rows[row]))
        row++;
    /* So many kinds of rank are variations of one job. */
    if (row == MAX_CLASSES)
        row = 0;
    if (row == groups->classes.count)
        MT_TRY(MT_APPEND(&groups->classes, .program = rank->program, .group = MT_ABSENT));
    *number = (int32_t)row;
    rank_class *class = &groups->classes.rows[row];
    class->ranks++;
    class->sampled_ranks += rank->sampled_ranks;
    class->work_ns += rank->work_ns;
    class->period_ns = fmax(class->period_ns, rank->period_ns);
    class->compute_ns += rank->compute_ns;
    MT_TRY(add_mixture(&class->calls, &rank->calls));
    MT_TRY(add_mixture(&class->callers, &rank->callers));
    return add_mixture(&class->work, &rank->work);
}

static uint64_t program_of(const char *command)
{
    char path[PATH_MAX] = "";
    strncat(path, command, MIN(strcspn(command, " "), sizeof path - 1));
    return mt_hash_text(basename(path));
}

mt_status mt_groups_add(mt_groups *groups, mt_job *job, const mt_profile *profile,
                        const int32_t *frames)
{
    mt_job_rank *row = &job->ranks.rows[job->ranks.count - 1];
    rank_class rank = {.program = program_of(profile->info.command),
                       .ranks = 1,
                       .period_ns = (double)MAX(row->sample_period_ns, 0),
                       .compute_ns = (double)MAX(row->compute_ns, 0)};
    mt_status status = mt_shapes_update(&groups->shapes, job);
    if (status == MT_OK)
        status = list_calls(groups, job, profile, frames, &rank);
    if (status == MT_OK)
        status = list_work(groups, job, row, &rank);
    if (status == MT_OK)
        status = join_class(groups, &rank, &row->group);
    free_class(&rank);
    return status;
}

/* `few` has no more ranks than `many`. */
static bool have_one_job(const rank_class *few, const rank_class *many)
{
    if (few->program != many->program)
        return false;
    if (overlap(&few->calls, &many->calls, SAME_CALLS))
        return few->ranks == 1 || !knows_work(few, many) || share_work(few, many, HARDLY_ANY);
    if (knows_work(few, many))
        return share_work(few, many, SAME_WORK);
    /* Of two ranks, one may send and the other receive. */
    if (many->ranks == 1)
        return true;
    bool only_serves = few->ranks < many->ranks &&
                       few->compute_ns / few->ranks < HARDLY_ANY * many->compute_ns / many->ranks;
    return !only_serves && overlap(&few->callers, &many->callers, SAME_WORK);
}

static rank_class *largest_left(const mt_groups *groups)
{
    rank_class *largest = NULL;
    MT_EACH (class, &groups->classes)
        if (class->group == MT_ABSENT && (!largest || class->ranks > largest->ranks))
            largest = class;
    return largest;
}

void mt_groups_finish(mt_groups *groups, mt_job *job)
{
    int32_t count = 0, numbers[MAX_CLASSES];
    for (rank_class *largest; (largest = largest_left(groups)); numbers[count++] = MT_ABSENT)
        MT_EACH (class, &groups->classes)
            if (class == largest || (class->group == MT_ABSENT && have_one_job(class, largest)))
                class->group = count;
    count = 0;
    MT_EACH (rank, &job->ranks) {
        int32_t *number = &numbers[groups->classes.rows[rank->group].group];
        if (*number == MT_ABSENT)
            *number = count++;
        rank->group = *number;
    }
}

void mt_groups_free(mt_groups *groups)
{
    MT_EACH (class, &groups->classes)
        free_class(class);
    free(groups->classes.rows);
    mt_shapes_free(&groups->shapes);
}
