#include "model/window/scope.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "model/rank_list.h"

int64_t mt_node_time_ns(const mt_job *job, int32_t node, int64_t job_ns)
{
    const mt_node_clock *clock = &job->timeline.clocks.rows[node];
    int64_t since_ns = mt_minus(job_ns, clock->anchor_job_ns);
    int64_t drifted_ns = (int64_t)((double)since_ns * clock->drift / (1 + clock->drift));
    return mt_plus(clock->anchor_ns, since_ns - drifted_ns);
}

mt_time_range mt_window_on_node(const mt_job *whole, const mt_job_window *window, int32_t node)
{
    return (mt_time_range){
        window->from_ns > 0 ? mt_node_time_ns(whole, node, window->from_ns) : INT64_MIN,
        window->ends_early ? mt_node_time_ns(whole, node, window->to_ns) : INT64_MAX};
}

/* A timeline may stop before the run does. */
static int64_t end_of_run_ns(const mt_job *whole)
{
    int64_t end_ns = whole->timeline.totals.run_ns;
    MT_EACH (rank, &whole->ranks)
        if (rank->timeline_ns < rank->wall_ns && (size_t)rank->node < whole->timeline.clocks.count)
            end_ns = MAX(end_ns, mt_job_time_ns(&whole->timeline.clocks.rows[rank->node],
                                                mt_plus(rank->start_ns, rank->wall_ns)));
    return end_ns;
}

static mt_status resolve_times(const mt_job *whole, const mt_window_request *request,
                               mt_job_window *window)
{
    int64_t run_ns = end_of_run_ns(whole);
    if (request->from_ns == 0 && request->to_ns == 0 && !request->region) {
        window->to_ns = run_ns;
        return MT_OK;
    }
    if (whole->timeline.totals.traced_ranks == 0 ||
        whole->timeline.clocks.count < whole->nodes.count)
        return mt_fail(MT_ERR_UNAVAILABLE,
                       "the run has totals and no timeline (--mode profile), so it "
                       "cannot be cut by time or region; --ranks still works");
    if (request->from_ns >= run_ns)
        return mt_fail(MT_ERR_INVALID, "--from lies past the end of the run, at %g s",
                       (double)run_ns / 1e9);
    if (request->to_ns > 0 && request->to_ns <= request->from_ns)
        return mt_fail(MT_ERR_INVALID, "--to must be later than --from");
    window->ends_early = request->to_ns > 0 && request->to_ns < run_ns;
    window->from_ns = request->from_ns;
    window->to_ns = window->ends_early ? request->to_ns : run_ns;
    window->is_cut = window->from_ns > 0 || window->ends_early || request->region;
    return MT_OK;
}

/* Case and the blanks around a name count only where they tell two regions apart. */
static bool reads_as(const char *name, const char *typed)
{
    char a[MT_MAX_TEXT_BYTES], b[MT_MAX_TEXT_BYTES];
    snprintf(a, sizeof a, "%s", name);
    snprintf(b, sizeof b, "%s", typed);
    return strcasecmp(mt_text_trim(a), mt_text_trim(b)) == 0;
}

static mt_status find_region(const mt_job *whole, const char *typed, const char **name)
{
    const char *nearest = NULL;
    size_t alike = 0;
    MT_EACH (region, &whole->regions) {
        if (strcmp(region->name, typed) == 0) {
            *name = region->name;
            return MT_OK;
        }
        if (reads_as(region->name, typed)) {
            *name = region->name;
            alike++;
        }
        if (!nearest || mt_text_distance(typed, region->name) < mt_text_distance(typed, nearest))
            nearest = region->name;
    }
    if (alike == 1)
        return MT_OK;
    if (!nearest)
        return mt_fail(MT_ERR_NOT_FOUND, "there is no region '%s': the program marked none", typed);
    return mt_fail(
        MT_ERR_NOT_FOUND,
        "there is no region '%s'; the nearest is '%s', and the table 'region_totals' lists all",
        typed, nearest);
}

static mt_status list_ranks(const mt_job *whole, const mt_rank_set *set, mt_rank_list *list)
{
    MT_TRY(mt_rank_set_check(set, whole->info.ranks));
    MT_EACH (rank, &whole->ranks)
        if (mt_rank_set_has(set, rank->rank))
            mt_rank_list_add(list, rank->rank);
    return list->count > 0 ? MT_OK : mt_fail(MT_ERR_NOT_FOUND, "none of those ranks has a trace");
}

static mt_status describe(mt_job *job, const mt_rank_list *ranks)
{
    mt_job_window *window = &job->window;
    char times[80] = "", region[128] = "", members[96] = "";
    if (window->from_ns > 0 || window->ends_early || (!window->region && !ranks))
        snprintf(times, sizeof times, ", %.9g s to %.9g s", (double)window->from_ns / 1e9,
                 (double)(window->ends_early ? window->to_ns : window->to_ns / 1000000 * 1000000) /
                     1e9);
    if (window->region)
        snprintf(region, sizeof region, ", region %.100s", window->region);
    if (ranks)
        snprintf(members, sizeof members, ", %s %s", mt_rank_list_noun(ranks), ranks->text);
    const char *text = mt_pool_print(&job->texts, "%s%s%s", times, region, members);
    window->text = text ? text + strlen(", ") : NULL;
    return text ? MT_OK : mt_fail_memory();
}

mt_status mt_window_resolve(const mt_job *whole, const mt_window_request *request, mt_job *job)
{
    job->window.is_set = true;
    if (whole->run.files.count == 0)
        return mt_fail(MT_ERR_NOT_FOUND,
                       "%s has only the whole run's totals; a window needs the ranks' files too",
                       whole->log_path ?: whole->path);
    mt_rank_list ranks = {0};
    MT_TRY(list_ranks(whole, &request->ranks, &ranks));
    if (request->region)
        MT_TRY(find_region(whole, request->region, &job->window.region));
    MT_TRY(resolve_times(whole, request, &job->window));
    return describe(job, request->ranks.count ? &ranks : NULL);
}
