#include "timeline/loop/loop.h"

#include <string.h>

#include "base/hash_map.h"
#include "base/rows.h"
#include "timeline/loop/bursts.h"
#include "timeline/loop/left_out.h"
#include "timeline/loop/nesting.h"
#include "timeline/loop/steps.h"

enum { MOST_MARKS = 1 << 18 }; /* of the most frequent level, by which levels are compared */

typedef struct {
    const mt_ranks *ranks;
    const mt_frame_order *order;
    mt_shuffle *spans, *samples;
    int32_t rank;
    mt_loop_stacks stacks;
    mt_levels levels;
    mt_marked_level marked[MT_MAX_LEVELS];
    mt_level chosen;
    mt_bursts bursts;
    mt_periods *periods;
    mt_loop *loop;
    mt_bytes found; /* the loop, and then the periods */
} search;

typedef struct {
    int32_t key; /* the group */
    int32_t members, busiest;
} group_tally;

static bool is_busier(const mt_ranks *ranks, int32_t rank, int32_t other)
{
    int64_t more_ns = ranks->facts[rank].compute_ns - ranks->facts[other].compute_ns;
    return more_ns > 0 || (more_ns == 0 && rank < other);
}

static mt_status choose_rank(search *job)
{
    const mt_ranks *ranks = job->ranks;
    MT_HASH_MAP(group_tally) groups = {0};
    mt_status status = MT_OK;
    for (int32_t rank = 0; status == MT_OK && rank < ranks->count; rank++) {
        if (!ranks->facts[rank].has_timeline)
            continue;
        group_tally *group = mt_hash_at(&groups, ranks->given[rank].group);
        if (!group)
            status = mt_fail_memory();
        else if (group->members++ == 0 || is_busier(ranks, rank, group->busiest))
            group->busiest = rank;
    }
    int32_t most = 0;
    MT_HASH_EACH (group, &groups)
        if (group->members > most ||
            (group->members == most && is_busier(ranks, group->busiest, job->rank))) {
            most = group->members;
            job->rank = group->busiest;
        }
    mt_hash_free(&groups);
    return status;
}

static mt_status find_levels(search *job, mt_symbol_reader *reader)
{
    const mt_rank_facts *facts = &job->ranks->facts[job->rank];
    return mt_find_levels(reader, facts->end_ns - facts->start_ns - facts->left_out_ns,
                          &job->levels);
}

static mt_status mark_levels(search *job, mt_symbol_reader *reader)
{
    while (job->marked[0].marks.count < MOST_MARKS && mt_symbol_reader_next(reader))
        for (size_t i = 0; i < job->levels.count; i++) {
            mt_symbol marker = job->levels.rows[i].marker;
            const mt_mark *mark = &reader->mark;
            if (!mt_symbol_reader_is_at(reader, marker))
                continue;
            MT_TRY(MT_APPEND(&job->marked[i].marks, mark->call, mark->end_ns, mark->compute_ns,
                             mark->gaps, mark->frame));
        }
    return MT_OK;
}

static mt_status cut_steps(search *job, mt_symbol_reader *reader)
{
    return mt_cut_steps(reader, &job->chosen, &job->ranks->facts[job->rank], job->periods);
}

static mt_status read_calls(search *job, mt_status (*take)(search *, mt_symbol_reader *))
{
    mt_symbol_reader reader;
    mt_status status = mt_symbol_reader_open(&reader, job->spans, job->rank,
                                             job->ranks->given[job->rank].site_count);
    if (status == MT_OK)
        status = take(job, &reader);
    mt_symbol_reader_close(&reader);
    return status == MT_OK ? mt_shuffle_status(job->spans) : status;
}

/* A site's main path may be that of one long wait in the set-up. */
static void take_path_in_loop(const mt_marked_level *marked, mt_loop_stacks *stacks)
{
    for (size_t i = 1; i + 1 < marked->marks.count; i++)
        if (marked->marks.rows[i].frame != MT_NO_FRAME)
            stacks->site_frames[marked->level->site] = marked->marks.rows[i].frame;
}

static mt_status list_burst_ends(search *job, mt_symbol_reader *reader)
{
    return mt_list_burst_ends(reader, &job->bursts, &job->chosen);
}

/* Goes outwards from the most frequent level. Once one is only something that steps do, it takes
 * the stacks to show that a further one is a loop around them. */
static mt_status choose_level(search *job)
{
    const mt_marked_level *chosen = job->marked;
    mt_nesting least = MT_LIKELY_OUTER;
    for (size_t i = 0; i < job->levels.count; i++)
        job->marked[i].level = &job->levels.rows[i];
    MT_TRY(read_calls(job, mark_levels));
    take_path_in_loop(chosen, &job->stacks);
    for (size_t i = 1; i < job->levels.count; i++) {
        mt_nesting verdict;
        MT_TRY(mt_judge_nesting(chosen, &job->marked[i], &job->stacks, &verdict));
        if (verdict >= least) {
            job->marked[i].inner = chosen;
            chosen = &job->marked[i];
            take_path_in_loop(chosen, &job->stacks);
            least = MT_LIKELY_OUTER;
        } else if (verdict == MT_NOT_OUTER) {
            least = MT_SURELY_OUTER;
        }
    }
    job->chosen = *chosen->level;
    MT_TRY(mt_find_bursts(&chosen->marks, &job->stacks, &job->bursts));
    return job->bursts.least_work_ns ? read_calls(job, list_burst_ends) : MT_OK;
}

/* The periods are in job time. The outermost steps' edges are guesses. */
static mt_status describe_loop(search *job)
{
    const mt_period *setup = job->periods->rows, *end = setup + job->periods->count - 1;
    const mt_node_clock *clock = mt_rank_clock(job->ranks, job->rank);
    MT_EACH (sample, &job->stacks.samples) {
        int64_t time_ns = mt_job_time_ns(clock, sample->time_ns);
        if (time_ns > setup[2].start_ns && time_ns <= end[-1].start_ns)
            mt_loop_stacks_count(&job->stacks, sample);
    }
    return mt_loop_stacks_find_home(&job->stacks, job->chosen.site, &job->loop->frame);
}

static mt_status find_steps(search *job)
{
    MT_TRY(choose_level(job));
    MT_TRY(read_calls(job, cut_steps));
    if (job->periods->count == 0)
        return MT_OK;
    const mt_node_clock *clock = mt_rank_clock(job->ranks, job->rank);
    for (mt_period *period = job->periods->rows + 1;
         period < job->periods->rows + job->periods->count; period++)
        period->start_ns = MAX(mt_job_time_ns(clock, period->start_ns), period[-1].start_ns);
    if (2 * job->chosen.earlier_loop_ns > mt_period_ns(job->periods->rows))
        job->periods->rows->phase = MT_PHASE_STEADY; /* a phase of the work, and no set-up */
    mt_count_left_out_steps(job->ranks->paths[job->rank], &job->chosen, job->periods);
    job->loop->site = mt_rank_job_site(job->ranks, job->rank, job->chosen.site);
    return MT_OK;
}

static mt_status take_steps(search *job)
{
    const mt_timeline_rank *given = &job->ranks->given[job->rank];
    MT_TRY(mt_take_steps_of_window(job->ranks, job->periods));
    if (job->periods->count == 0)
        return MT_OK;
    job->loop->site = job->ranks->input->whole->loop.site;
    for (job->chosen.site = (int32_t)given->site_count; job->chosen.site-- > 0;)
        if (given->sites[job->chosen.site] == job->loop->site)
            break;
    return MT_OK;
}

static mt_status search_rank(search *job)
{
    bool is_window = job->ranks->input->whole;
    if (!is_window)
        MT_TRY(read_calls(job, find_levels));
    if (!is_window && job->levels.count == 0)
        return MT_OK;
    MT_TRY(mt_loop_stacks_open(&job->stacks, job->ranks, job->rank, job->order, job->samples));
    MT_TRY(is_window ? take_steps(job) : find_steps(job));
    mt_weigh_periods(&job->ranks->kept, job->periods);
    return job->periods->count ? describe_loop(job) : MT_OK;
}

static mt_status write_loop(void *context, int64_t process, mt_bytes *bytes)
{
    search *job = context;
    const int32_t *firsts = &job->ranks->firsts[process];
    if (job->rank < firsts[0] || job->rank >= firsts[1])
        return MT_OK;
    MT_TRY(search_rank(job));
    size_t size = job->periods->count * sizeof(mt_period);
    mt_loop *loop = bytes->data = malloc(bytes->size = sizeof *loop + size);
    if (!loop)
        return mt_fail_memory();
    *loop = *job->loop;
    if (size)
        memcpy(loop + 1, job->periods->rows, size);
    return MT_OK;
}

static mt_status keep_loop(void *context, int64_t process, mt_bytes bytes)
{
    (void)process;
    search *job = context;
    if (!bytes.size)
        return MT_OK;
    if (!(job->found.data = malloc(job->found.size = bytes.size)))
        return mt_fail_memory();
    memcpy(job->found.data, bytes.data, bytes.size);
    return MT_OK;
}

static mt_status read_loop(search *job)
{
    const mt_loop *loop = job->found.data;
    size_t count = (job->found.size - sizeof *loop) / sizeof(mt_period);
    *job->loop = *loop;
    if (count && !mt_array_at(job->periods, count - 1))
        return mt_fail_memory();
    if (count)
        memcpy(job->periods->rows, loop + 1, count * sizeof(mt_period));
    return MT_OK;
}

static mt_status find_and_share(const mt_team *team, search *job)
{
    MT_TRY(mt_team_agree(team, choose_rank(job)));
    MT_TRY(mt_team_map(team, NULL, team->processes, write_loop, keep_loop, job));
    MT_TRY(mt_team_broadcast(team, &job->found));
    return mt_team_agree(team, read_loop(job));
}

mt_status mt_find_loop(const mt_team *team, const mt_ranks *ranks, const mt_frame_order *order,
                       mt_shuffle *spans, mt_shuffle *samples, mt_periods *periods, mt_loop *loop)
{
    search job = {ranks, order, spans, samples, .periods = periods, .loop = loop};
    mt_status status = find_and_share(team, &job);
    mt_loop_stacks_close(&job.stacks);
    for (size_t i = 0; i < MT_MAX_LEVELS; i++)
        free(job.marked[i].marks.rows);
    free(job.bursts.ends.rows);
    free(job.found.data);
    return status;
}
