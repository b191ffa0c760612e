#include "model/merge.h"

#include <stdio.h>
#include <string.h>

#include "base/rows.h"
#include "config.h"
#include "model/fold.h"
#include "model/gaps.h"
#include "model/path_waits.h"
#include "model/rank_summary.h"
#include "model/store.h"
#include "model/times.h"

/* Raise the revision when the same traces would give other tables. */
const char mt_analysis_name[] = PACKAGE_STRING ", revision 8";

typedef struct {
    const mt_team *team;
    const mt_job *earlier;
    mt_save_policy policy;
    const mt_time_range *wanted; /* or NULL */
    mt_job *job;
    const mt_run *run; /* the job's on the root, and `borrowed` elsewhere */
    mt_run borrowed;
    mt_bytes listing; /* what `borrowed` points into */
    mt_fold fold;
    mt_gaps gaps;
    mt_rates rates;
    bool provisional;
    char path[PATH_MAX];
} merger;

/* The listing is the scratch directory's path, in PATH_MAX bytes, and then the files. */
static mt_status list_run(merger *self, const char *directory)
{
    mt_run *run = &self->job->run;
    MT_TRY(mt_run_open(directory, run));
    MT_TRY(mt_run_require_ranks(run));
    mt_scratch_sweep(run->directory);
    if (self->team->processes == 1)
        mt_scratch_guard(&run->scratch, run->directory);
    MT_EACH (file, &run->files)
        if (file->has_spool)
            MT_TRY(mt_run_make_scratch(run, self->team->processes > 1));
    size_t files_size = run->files.count * sizeof(mt_run_file);
    char *data = calloc(1, PATH_MAX + files_size);
    if (!data)
        return mt_fail_memory();
    snprintf(data, PATH_MAX, "%s", run->scratch.path ? run->scratch.path : "");
    memcpy(data + PATH_MAX, run->files.rows, files_size);
    self->listing = (mt_bytes){data, PATH_MAX + files_size};
    MT_TRY(mt_fold_begin(&self->fold, self->job));
    if (!self->earlier)
        return MT_OK;
    bool is_same_run = self->earlier->info.stamp == run->stamp;
    return mt_fold_remember(&self->fold, self->earlier,
                            is_same_run ? MT_REMEMBER_NAMED : MT_REMEMBER_BY_BUILD_ID);
}

static mt_status share_run(merger *self, const char *directory)
{
    bool is_root = self->team->process == 0;
    MT_TRY(mt_team_agree(self->team, is_root ? list_run(self, directory) : MT_OK));
    MT_TRY(mt_team_broadcast(self->team, &self->listing));
    char *data = self->listing.data;
    self->borrowed = (mt_run){.directory = directory, .scratch.path = *data ? data : NULL};
    self->borrowed.files.rows = (mt_run_file *)(data + PATH_MAX);
    self->borrowed.files.count = (self->listing.size - PATH_MAX) / sizeof(mt_run_file);
    self->run = is_root ? &self->job->run : &self->borrowed;
    return MT_OK;
}

static mt_status read_rank(void *context, int64_t index, mt_bytes *result)
{
    const merger *self = context;
    return mt_rank_summary_make(self->run, &self->run->files.rows[index], result);
}

static mt_status add_summary(merger *self, const mt_rank_summary *summary)
{
    mt_job *job = self->job;
    job->info.stamp ^= summary->stamp;
    self->provisional |= summary->provisional;
    if (*summary->trouble)
        MT_TRY(mt_gaps_add_file(&self->gaps, summary->trouble));
    if (summary->status != MT_OK)
        return MT_OK;
    mt_status status = mt_run_admit(&job->run, &summary->file, &summary->profile.info);
    if (status != MT_OK)
        return status == MT_ERR_CONFLICT ? mt_gaps_add_file(&self->gaps, mt_error_text()) : status;

    MT_TRY(mt_fold_rank(&self->fold, &summary->profile));
    int32_t node = job->ranks.rows[job->ranks.count - 1].node;
    self->rates.world_size = job->info.ranks;
    MT_EACH (reading, &summary->readings)
        MT_TRY(
            mt_rates_add(&self->rates, node, self->fold.event_rows.rows[reading->event], reading));
    return mt_gaps_add_rank(&self->gaps, &summary->profile);
}

static mt_status add_rank(void *context, int64_t index, mt_bytes bytes)
{
    merger *self = context;
    mt_rank_summary summary;
    mt_status status = mt_rank_summary_decode(bytes, &summary);
    self->job->run.files.rows[index] = summary.file;
    if (status == MT_OK)
        status = add_summary(self, &summary);
    mt_rank_summary_free(&summary);
    return status;
}

static bool earlier_knows_more(const merger *self)
{
    const mt_job_rank *now = self->job->ranks.rows;
    const mt_job_rank *then = self->earlier ? mt_job_find_rank(self->earlier, now->rank) : NULL;
    return then && then->pid == now->pid && then->start_ns == now->start_ns &&
           self->earlier->ranks.count > self->job->ranks.count;
}

static mt_status create_file(merger *self)
{
    mt_job *job = self->job;
    if (self->policy == MT_SAVE_UNLESS_LESS && earlier_knows_more(self)) {
        self->policy = MT_SAVE_TO_SCRATCH;
        MT_TRY(mt_job_note_add(job, MT_NOTE_GAP,
                               "%s was merged when %zu ranks were there; name that file to read it",
                               self->earlier->path, self->earlier->ranks.count));
    }
    bool to_scratch = self->policy == MT_SAVE_TO_SCRATCH;
    if (to_scratch)
        MT_TRY(mt_run_make_scratch(&job->run, false));
    mt_run_job_path(to_scratch ? job->run.scratch.path : job->run.directory, self->path);
    self->fold.timeline.input.scratch_directory =
        to_scratch ? job->run.scratch.path : job->run.directory;
    MT_TRY(mt_job_keep(job, self->path, &job->path));
    mt_access access;
    mt_run_access(&job->run, &access);
    return mt_file_create(self->path, &mt_job_format, &access, &self->fold.timeline.input.job_file);
}

/* Only the whole timeline aligns several nodes' clocks. A small run is merged, which also keeps its
 * names. */
static bool can_skip_timeline(const mt_job *job, const mt_time_range *wanted)
{
    enum { FEWEST_CALLS = 1000000, LARGEST_PART = 4 };
    if (!wanted || job->nodes.count > 1 || !job->info.complete)
        return false;
    int64_t calls = 0, wall_ns = job->info.wall_ns;
    MT_EACH (rank, &job->ranks) {
        if (rank->timeline_ns <= 0 || rank->timeline_ns < rank->wall_ns)
            return false;
        mt_add(&calls, rank->calls - rank->polls);
    }
    return calls >= FEWEST_CALLS &&
           MIN(wanted->end_ns, wall_ns) - wanted->start_ns <= wall_ns / LARGEST_PART;
}

static mt_status skip_timeline(merger *self)
{
    mt_job *job = self->job;
    int64_t start_ns = INT64_MAX, end_ns = 0;
    MT_EACH (rank, &job->ranks) {
        start_ns = MIN(start_ns, rank->start_ns);
        end_ns = MAX(end_ns, mt_plus(rank->start_ns, rank->wall_ns));
    }
    job->info.analysis = mt_analysis_name;
    job->path = job->run.directory;
    job->timeline.totals.traced_ranks = (int32_t)job->ranks.count;
    job->timeline.totals.run_ns = mt_minus(end_ns, start_ns);
    job->timeline.loop = MT_NO_LOOP;
    MT_TRY(MT_APPEND(&job->timeline.clocks, .anchor_ns = start_ns));
    return mt_rates_finish(&self->rates, job);
}

static mt_status finish_totals(merger *self)
{
    mt_job *job = self->job;
    if (job->ranks.count == 0)
        return mt_fail(MT_ERR_CORRUPT, "%s%s", job->notes.rows[0].text,
                       job->run.files.count > 1 ? "; no other rank can be read either" : "");
    MT_TRY(mt_fold_finish(&self->fold));
    MT_TRY(mt_gaps_finish(&self->gaps));
    if (self->provisional || job->info.running)
        job->info.stamp = 0;
    job->is_unmerged = can_skip_timeline(job, self->wanted);
    return job->is_unmerged ? skip_timeline(self) : create_file(self);
}

static mt_status save(merger *self)
{
    mt_job *job = self->job;
    MT_EACH (note, &job->timeline.notes)
        MT_TRY(mt_job_note_add(job, MT_NOTE_TIMELINE_GAP, "%s", note->text));
    job->info.analysis = mt_analysis_name;
    mt_times_finish(job);
    mt_paths_add_waits(job);
    MT_TRY(mt_rates_finish(&self->rates, job));
    mt_file *file = self->fold.timeline.input.job_file;
    MT_TRY(mt_job_save(file, job));
    self->fold.timeline.input.job_file = NULL;
    return mt_file_commit(file);
}

static mt_status merge(merger *self, const char *directory)
{
    const mt_team *team = self->team;
    bool is_root = team->process == 0;
    MT_TRY(share_run(self, directory));
    MT_TRY(mt_team_map(team, "reading ranks", (int64_t)self->run->files.count, read_rank, add_rank,
                       self));
    MT_TRY(mt_team_agree(team, is_root ? finish_totals(self) : MT_OK));
    if (self->job->is_unmerged)
        return MT_OK;
    MT_TRY(mt_timeline_merge(team, &self->fold.timeline.input, &self->job->timeline));
    return mt_team_agree(team, is_root ? save(self) : MT_OK);
}

mt_status mt_job_merge(const mt_team *team, const char *directory, const mt_job *earlier,
                       mt_save_policy policy, mt_job *job)
{
    return mt_job_merge_for(team, directory, earlier, policy, NULL, job);
}

mt_status mt_job_merge_for(const mt_team *team, const char *directory, const mt_job *earlier,
                           mt_save_policy policy, const mt_time_range *wanted, mt_job *job)
{
    *job = (mt_job){0};
    merger self = {.team = team,
                   .earlier = earlier,
                   .policy = policy,
                   .wanted = wanted,
                   .job = job,
                   .gaps.job = job};
    mt_status status = merge(&self, directory);
    mt_file_close(self.fold.timeline.input.job_file);
    free(self.listing.data);
    mt_fold_free(&self.fold);
    mt_gaps_free(&self.gaps);
    mt_rates_free(&self.rates);
    return status;
}
