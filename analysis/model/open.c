/* Decides whether a job.h5 can be believed, and merges if not. */
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/rows.h"
#include "model/logged_job.h"
#include "model/merge.h"
#include "model/node_pack.h"
#include "model/store.h"
#include "trace/spool/pack.h"

/* A mapped spool changes without a new size or time, so its rank is asked too. */
static bool is_current(const mt_job *job, const mt_run *run)
{
    if (job->info.stamp == 0 || job->info.stamp != run->stamp)
        return false;
    MT_EACH (file, &run->files) {
        char path[PATH_MAX];
        mt_run_file_path(run, file, "spool", path);
        if (file->has_spool && mt_spool_is_running(path))
            return false;
    }
    return true;
}

static bool is_of_this_analysis(const mt_job *job)
{
    return strcmp(job->info.analysis, mt_analysis_name) == 0;
}

/* A directory that is read-only or full can still be read. */
static mt_status merge_anew(const char *directory, const mt_job *earlier, bool may_save,
                            const mt_time_range *wanted, mt_job *job)
{
    mt_team team = mt_team_alone(0);
    mt_node_pack_all(directory);
    if (may_save && access(directory, W_OK) == 0) {
        mt_status status =
            mt_job_merge_for(&team, directory, earlier, MT_SAVE_UNLESS_LESS, wanted, job);
        if (status != MT_ERR_SYSTEM && status != MT_ERR_PERMISSION)
            return status;
        mt_job_close(job);
    }
    return mt_job_merge_for(&team, directory, earlier, MT_SAVE_TO_SCRATCH, wanted, job);
}

static mt_status open_directory(const char *directory, const mt_time_range *wanted, mt_job *job)
{
    mt_run run;
    mt_job stored;
    char path[PATH_MAX];
    MT_TRY(mt_run_open(directory, &run));
    mt_run_job_path(run.directory, path);
    mt_status status = mt_job_load(path, &stored);
    if (status == MT_OK &&
        (run.files.count == 0 || (is_current(&stored, &run) && is_of_this_analysis(&stored)))) {
        mt_scratch_sweep(run.directory);
        *job = stored;
        job->run = run;
        return MT_OK;
    }
    if (run.files.count > 0 || status == MT_ERR_NOT_FOUND)
        status = merge_anew(directory, status == MT_OK ? &stored : NULL, status != MT_ERR_VERSION,
                            wanted, job);
    mt_job_close(&stored);
    mt_run_close(&run);
    return status;
}

static mt_status open_file(const char *path, mt_job *job)
{
    if (mt_logged_job_is_log(path))
        return mt_logged_job_open(path, job);
    MT_TRY(mt_job_load(path, job));
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    const char *directory = dirname(copy);
    const char *slash = strrchr(path, '/');
    if (strcmp(slash ? slash + 1 : path, "job.h5") != 0 ||
        mt_run_open(directory, &job->run) != MT_OK || job->run.files.count == 0)
        return MT_OK;
    if (!is_current(job, &job->run)) {
        mt_run_close(&job->run);
        return mt_job_note_add(job, MT_NOTE_GAP,
                               "%s may be stale: the rank files beside it have changed since the "
                               "merge; name the directory to read those",
                               path);
    }
    if (is_of_this_analysis(job))
        return MT_OK;
    mt_job_close(job);
    return open_directory(directory, NULL, job);
}

static mt_status note_other_files(mt_job *job)
{
    MT_EACH (trouble, &job->run.troubles)
        MT_TRY(mt_job_note_add(job, MT_NOTE_GAP, "%s", *trouble));
    size_t count = job->run.children.count;
    if (count == 0)
        return MT_OK;
    return mt_job_note_add(job, MT_NOTE_REMARK,
                           "spawned processes are not included: they have %zu run%s of their own, "
                           "%s %s/%s",
                           count, count == 1 ? "" : "s", count == 1 ? "in" : "such as",
                           job->run.directory, job->run.children.rows[0]);
}

mt_status mt_job_open(const char *path, mt_job *job)
{
    return mt_job_open_for(path, NULL, job);
}

mt_status mt_job_open_for(const char *path, const mt_time_range *wanted, mt_job *job)
{
    *job = (mt_job){0};
    struct stat info;
    if (stat(path, &info) != 0)
        return mt_fail(MT_ERR_NOT_FOUND, "cannot read %s: %m", path);
    mt_status status =
        S_ISDIR(info.st_mode) ? open_directory(path, wanted, job) : open_file(path, job);
    if (status == MT_OK)
        status = note_other_files(job);
    if (status != MT_OK)
        mt_job_close(job);
    return status;
}
