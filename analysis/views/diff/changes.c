#include "views/diff/changes.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/rows.h"
#include "model/frames.h"
#include "model/hotspots.h"
#include "views/program_lines.h"
#include "words/words.h"

/* The row of that key, which takes the latest name. NULL if memory is short. */
static mt_change *find(mt_changes *changes, const char *key, const char *name)
{
    size_t row;
    if (mt_index_find(&changes->index, &row, "%s", key) != MT_OK)
        return NULL;
    mt_change *change = mt_array_at(&changes->list, row);
    return change && (change->name = mt_pool_copy(&changes->texts, name, SIZE_MAX)) ? change : NULL;
}

static mt_status add_time(mt_change *change, const mt_job *job, int side, int64_t duration_ns,
                          int64_t calls)
{
    if (!change)
        return mt_fail_memory();
    change->unit = "ns";
    change->amounts[side] += (double)duration_ns / (double)job->ranks.count;
    change->calls[side] += (double)calls;
    change->weight = fabs(change->amounts[1] - change->amounts[0]);
    return MT_OK;
}

mt_change *mt_changes_add(mt_changes *changes, const char *name, int side, double rank_ns)
{
    mt_change *change = find(changes, name, name);
    if (!change)
        return NULL;
    change->unit = "ns";
    change->amounts[side] += rank_ns;
    change->weight = fabs(change->amounts[1] - change->amounts[0]);
    return change;
}

static mt_status add(mt_changes *changes, const char *name, int side, double rank_ns)
{
    return mt_changes_add(changes, name, side, rank_ns) ? MT_OK : mt_fail_memory();
}

/* Twice the standard deviation of a count. */
bool mt_change_is_chance(const mt_job *const jobs[2], double change_ns, double sampled_ns,
                         double whole_ns)
{
    double sample_ns = 0;
    for (int side = 0; side < 2; side++)
        sample_ns = fmax(sample_ns, (double)jobs[side]->ranks.rows->sample_period_ns /
                                        (double)jobs[side]->ranks.count);
    return fabs(change_ns) < fmin(2 * sqrt(sampled_ns * sample_ns), whole_ns / 3);
}

static mt_status add_states(const mt_job *job, int side, mt_changes *changes)
{
    double ranks = (double)job->ranks.count;
    changes->whole[side] = (double)job->info.wall_ns;
    MT_EACH (time, &job->times)
        for (int state = 0; time->thread == 0 && state < MT_DOING_COUNT; state++)
            MT_TRY(
                add(changes, mt_state_words[state], side, (double)time->state_ns[state] / ranks));
    MT_EACH (rank, &job->ranks)
        MT_TRY(add(changes, "done before the last rank", side,
                   (double)(job->info.wall_ns - MAX(rank->wall_ns, 0)) / ranks));
    return MT_OK;
}

mt_status mt_changes_of_states(const mt_job *const jobs[2], mt_changes *changes)
{
    for (int side = 0; side < 2 && jobs[0]->times.count && jobs[1]->times.count; side++)
        MT_TRY(add_states(jobs[side], side, changes));
    return MT_OK;
}

static mt_status add_code(const mt_job *job, int side, mt_changes *changes)
{
    mt_hotspots hotspots;
    mt_hotspot_filter own = {MT_ABSENT, MT_ABSENT, MT_STATES_BUSY, .to_own_code = true};
    mt_status status = mt_hotspots_make(job, own, &hotspots);
    for (size_t i = 0; i < hotspots.count && status == MT_OK; i++) {
        double rank_ns = (double)hotspots.rows[i].self_ns / (double)job->ranks.count;
        changes->whole[side] += rank_ns;
        status = add(changes, job->routines.rows[hotspots.rows[i].routine].name, side, rank_ns);
    }
    free(hotspots.rows);
    return status;
}

mt_status mt_changes_of_code(const mt_job *const jobs[2], mt_changes *changes)
{
    for (int side = 0; side < 2 && jobs[0]->frames.count && jobs[1]->frames.count; side++)
        MT_TRY(add_code(jobs[side], side, changes));
    double whole_ns = 0;
    MT_EACH (change, &changes->list)
        whole_ns = fmax(whole_ns, change->weight);
    MT_EACH (change, &changes->list)
        if (mt_change_is_chance(jobs, change->weight, change->amounts[0] + change->amounts[1],
                                whole_ns))
            change->weight = 0;
    return MT_OK;
}

static mt_status add_culprits(const mt_job *job, int side, mt_changes *changes)
{
    MT_EACH (culprit, &job->timeline.culprits) {
        const mt_job_routine *own = mt_frame_routine(job, mt_frame_own(job, culprit->frame));
        double rank_ns = (double)culprit->wait_ns / (double)job->ranks.count;
        if (culprit->state == MT_DOING_PREEMPTED)
            MT_TRY(add(changes, "ranks without a core", side, rank_ns));
        else if (own && culprit->state != MT_DOING_MPI)
            MT_TRY(add(changes, own->name, side, rank_ns));
    }
    return MT_OK;
}

static bool knows_culprits(const mt_job *job)
{
    return job->frames.count > 0 && job->timeline.totals.whole;
}

mt_status mt_changes_of_culprits(const mt_job *const jobs[2], mt_changes *changes)
{
    for (int side = 0; side < 2 && knows_culprits(jobs[0]) && knows_culprits(jobs[1]); side++)
        MT_TRY(add_culprits(jobs[side], side, changes));
    return MT_OK;
}

mt_status mt_changes_of_functions(const mt_job *const jobs[2], mt_changes *changes)
{
    for (int side = 0; side < 2; side++) {
        const mt_job *job = jobs[side];
        MT_EACH (function, &job->functions)
            if (!function->outside_wall)
                MT_TRY(add_time(find(changes, function->name, function->name), job, side,
                                function->duration_ns, function->calls));
    }
    return MT_OK;
}

/* The sites of one MPI function in one caller. Edits move lines, so where both jobs have equally
 * many they are paired in order, and otherwise they are taken together. */
typedef struct {
    int64_t sites[2], seen[2];
} family;

typedef struct {
    mt_index *index;
    MT_ARRAY(family) list;
} families;

static mt_status find_family(families *all, const mt_job *job, const mt_job_site *site, size_t *row)
{
    MT_TRY(mt_index_find(&all->index, row, "%s %s" MT_AND "%s",
                         job->functions.rows[site->function].name, site->place.caller,
                         basename(site->place.file)));
    return mt_array_at(&all->list, *row) ? MT_OK : mt_fail_memory();
}

static bool counts(const mt_job *job, const mt_job_site *site)
{
    return site->calls > 0 && !job->functions.rows[site->function].outside_wall;
}

static mt_status add_site(mt_changes *changes, families *all, const mt_job *job, int side,
                          const mt_job_site *site)
{
    size_t row;
    MT_TRY(find_family(all, job, site, &row));
    family *kin = &all->list.rows[row];
    bool apart = kin->sites[0] == kin->sites[1] || kin->sites[!side] == 0;
    mt_short_text key;
    snprintf(key.text, sizeof key.text, "%zu %ld", row, apart ? (long)kin->seen[side]++ : -1L);
    mt_phrase name;
    char place[MT_PLACE_TEXT_SIZE];
    snprintf(name.text, sizeof name.text, "%.80s in %.250s%s",
             job->functions.rows[site->function].name,
             apart ? mt_place_text(&site->place, place) : site->place.caller,
             apart ? "" : " (all its sites)");
    return add_time(find(changes, key.text, name.text), job, side, site->duration_ns, site->calls);
}

static int by_position(const void *first, const void *second)
{
    const mt_place *a = &((const mt_job_site *)first)->place;
    const mt_place *b = &((const mt_job_site *)second)->place;
    return a->line != b->line ? MT_ORDER(a->line, b->line) : MT_ORDER(a->offset, b->offset);
}

typedef MT_ARRAY(mt_job_site) site_list;

static mt_status pair_sites(const mt_job *const jobs[2], mt_changes *changes, families *all,
                            site_list sites[2])
{
    for (int side = 0; side < 2; side++) {
        MT_EACH (site, &jobs[side]->sites) {
            size_t row;
            if (!counts(jobs[side], site))
                continue;
            MT_TRY(find_family(all, jobs[side], site, &row));
            all->list.rows[row].sites[side]++;
            mt_job_site *copy = mt_array_push(&sites[side]);
            if (!copy)
                return mt_fail_memory();
            *copy = *site;
        }
        MT_SORT(&sites[side], by_position);
    }
    for (int side = 0; side < 2; side++)
        MT_EACH (site, &sites[side])
            MT_TRY(add_site(changes, all, jobs[side], side, site));
    return MT_OK;
}

mt_status mt_changes_of_sites(const mt_job *const jobs[2], mt_changes *changes)
{
    families all = {0};
    site_list sites[2] = {{0}, {0}};
    mt_status status = pair_sites(jobs, changes, &all, sites);
    free(sites[0].rows);
    free(sites[1].rows);
    free(all.list.rows);
    mt_index_free(&all.index);
    return status;
}

mt_status mt_changes_of_regions(const mt_job *const jobs[2], mt_changes *changes)
{
    for (int side = 0; side < 2; side++)
        MT_EACH (region, &jobs[side]->rank_regions) {
            const char *name = jobs[side]->regions.rows[region->region].name;
            MT_TRY(add_time(find(changes, name, name), jobs[side], side, region->duration_ns,
                            region->calls));
        }
    return MT_OK;
}

mt_status mt_changes_of_counters(const mt_job *const jobs[2], mt_changes *changes)
{
    for (int side = 0; side < 2; side++)
        MT_EACH (event, &jobs[side]->events) {
            if (event->holders == 0)
                continue;
            mt_change *change = find(changes, event->name, event->name);
            if (!change)
                return mt_fail_memory();
            if (!change->unit)
                *change = (mt_change){change->name, event->unit, {NAN, NAN}, {NAN, NAN}, 0, false};
            change->amounts[side] =
                (double)(event->flags & MT_EVENT_GAUGE ? event->max : event->sum);
            double before = change->amounts[0], after = change->amounts[1];
            change->weight = fmax(fabs(after - before) / fmax(fmax(before, after), 1), 0);
        }
    return MT_OK;
}

void mt_changes_free(mt_changes *changes)
{
    free(changes->list.rows);
    mt_index_free(&changes->index);
    mt_pool_free(&changes->texts);
}
