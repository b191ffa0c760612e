#include "runtime/run/log_job.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/array.h"
#include "base/quantity.h"
#include "base/role.h"
#include "base/text.h"
#include "loader/process.h"
#include "trace/spool/format.h"

const char *mt_log_job[MT_LOG_ARGUMENTS];

static const char *batch_job_id(void)
{
    static const char *const variables[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID",
                                            "FLUX_JOB_ID"};
    for (size_t i = 0; i < MT_COUNT(variables); i++)
        if (mt_variable_is_set(variables[i]))
            return getenv(variables[i]);
    return NULL;
}

static mt_status find_directory(void)
{
    static char typed[PATH_MAX], directory[2 * PATH_MAX];
    const char *value = getenv(MT_LOG_DIR_VARIABLE), *start = mt_process_start_directory();
    snprintf(directory, sizeof directory, "%s", value ? value : "");
    MT_TRY(mt_parse_path(mt_text_trim(directory), typed));
    snprintf(directory, sizeof directory, "%s%s%s", *typed == '/' ? "" : start,
             *typed == '/' ? "" : "/", typed);
    mt_log_job[MT_LOG_DIRECTORY] = directory;
    return MT_OK;
}

/* Under an unknown launcher, only ranks with one parent are known to belong together. */
static void make_key(const mt_launcher *launcher, const mt_world *world, bool is_one_node)
{
    static char key[20];
    char facts[2 * MT_JOB_ID_SIZE + HOST_NAME_MAX] = "";
    if (is_one_node)
        gethostname(facts, HOST_NAME_MAX);
    int64_t own = world->size == 1    ? mt_clock_ns(CLOCK_REALTIME) + getpid()
                  : *launcher->job_id ? 0
                                      : getppid();
    size_t length = strlen(facts);
    snprintf(facts + length, sizeof facts - length, " %s %.64s %d %" PRId64, launcher->job_id,
             mt_log_job[MT_LOG_JOB_ID], world->size, own);
    snprintf(key, sizeof key, "%016" PRIx64, mt_spool_checksum(facts, strlen(facts)));
    mt_log_job[MT_LOG_KEY] = key;
}

mt_status mt_log_job_describe(const mt_launcher *launcher, const mt_world *world)
{
    static char size[16];
    const char *batch_id = batch_job_id(), *step = getenv("SLURM_STEP_ID");
    bool is_one_node = launcher->is_one_node || world->size == 1 || !*launcher->job_id;
    snprintf(size, sizeof size, "%d", world->size);
    mt_log_job[MT_LOG_JOB_ID] = batch_id ? batch_id : launcher->job_id;
    mt_log_job[MT_LOG_STEP] = launcher->kind == MT_LAUNCHER_SLURM && step ? step : "";
    mt_log_job[MT_LOG_WORLD_SIZE] = size;
    mt_log_job[MT_LOG_SPREAD] = is_one_node ? MT_LOG_ONE_NODE : "any";
    make_key(launcher, world, is_one_node);
    return find_directory();
}
