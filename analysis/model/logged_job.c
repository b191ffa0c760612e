#include "model/logged_job.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "model/merge.h"
#include "model/store.h"

enum { OPEN_FLAGS = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC };

bool mt_logged_job_is_log(const char *path)
{
    char start[sizeof MT_LOG_MAGIC] = "";
    int file = open(path, OPEN_FLAGS);
    bool has_magic =
        file >= 0 && pread(file, start, sizeof start - 1, 0) > 0 && !strcmp(start, MT_LOG_MAGIC);
    if (file >= 0)
        close(file);
    return has_magic || !fnmatch("*" MT_LOG_SUFFIX, path, 0);
}

static mt_status blame_contents(mt_status status)
{
    return status == MT_OK ? MT_OK : mt_fail(status, "cannot be read: %s", mt_error_text());
}

static mt_status merge_snapshots(const mt_log *log, const char *directory, const char *job_path,
                                 mt_log_state *state)
{
    MT_TRY(mt_log_extract_spools(log, NULL, state));
    if (state->is_running)
        return mt_fail(MT_ERR_RUNNING, "is of a job that still runs; read it when that has ended");
    MT_TRY(mt_log_extract_spools(log, directory, state));
    mt_job merged;
    mt_team team = mt_team_alone(0);
    mt_status status = mt_job_merge(&team, directory, NULL, MT_SAVE_ALWAYS, &merged);
    if (status == MT_OK && rename(merged.path, job_path) != 0)
        status = mt_fail(MT_ERR_SYSTEM, "cannot write %s: %m", job_path);
    mt_job_close(&merged);
    return blame_contents(status);
}

/* The copy has the log's name, which outputs are named after. */
static mt_status load(const mt_log *log, const char *path, mt_run *holder, mt_log_state *state,
                      mt_job *job)
{
    char copy[PATH_MAX];
    MT_TRY(blame_contents(mt_run_make_scratch(holder, false)));
    snprintf(copy, sizeof copy, "%s/%.200s", holder->scratch.path, basename(path));
    MT_TRY(log->header.is_finished ? mt_log_extract_job(log, copy)
                                   : merge_snapshots(log, holder->scratch.path, copy, state));
    return blame_contents(mt_job_load(copy, job));
}

/* Nodes take their snapshots at different moments, so only calls that outlast the difference are
 * known to have been waiting together. */
static bool are_states_of_one_moment(const mt_job *job, const mt_log_state *state)
{
    MT_EACH (call, &job->pending)
        if (job->nodes.count > 1 && call->duration_ns < state->lag_ns)
            return false;
    return true;
}

static void find_last_states(const mt_log *log, const mt_log_state *state, mt_job *job)
{
    const char *directory = job->run.scratch.path;
    if (mt_job_is_finished(job) || !are_states_of_one_moment(job, state))
        return;
    if (!log->header.is_finished ||
        mt_log_extract_spools(log, directory, &(mt_log_state){0}) == MT_OK)
        job->last_states = directory;
}

mt_status mt_logged_job_load(const mt_log *log, const char *path, mt_log_state *state, mt_job *job)
{
    mt_run holder = {0};
    *job = (mt_job){0};
    *state = (mt_log_state){0};
    mt_status status = load(log, path, &holder, state, job);
    job->run = holder;
    if (status == MT_OK && (status = mt_job_keep(job, path, &job->log_path)) == MT_OK)
        find_last_states(log, state, job);
    if (status == MT_OK && state->lag_ns > 0)
        status = mt_job_note_add(job, MT_NOTE_GAP,
                                 "the job was killed together with the process that kept its log, "
                                 "so up to its last %.1f s are missing",
                                 (double)state->lag_ns / MT_NS_PER_SECOND);
    if (status != MT_OK)
        mt_job_close(job);
    return status;
}

mt_status mt_logged_job_open(const char *path, mt_job *job)
{
    mt_log log;
    int file = open(path, OPEN_FLAGS);
    if (file < 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot read %s: %m", path);
    mt_status status = mt_log_open(file, &log);
    if (status == MT_OK)
        status = mt_logged_job_load(&log, path, &(mt_log_state){0}, job);
    close(file);
    return status == MT_OK ? MT_OK : mt_fail(status, "%s %s", path, mt_error_text());
}
