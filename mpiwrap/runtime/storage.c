#include "runtime/storage.h"

#include <limits.h>
#include <stdio.h>

#include "log/job.h"
#include "runtime/exit_pack.h"
#include "runtime/helper/client.h"
#include "runtime/run/directory.h"
#include "runtime/run/names.h"
#include "runtime/section.h"
#include "runtime/spool/disk.h"
#include "runtime/spool/file.h"
#include "runtime/spool/heartbeat.h"
#include "runtime/state.h"

static char spool_path[PATH_MAX];
static mt_disk_kind spool_kind;
static char why_not_shared[128];

static mt_status create_spool(mt_disk_kind kind, const mt_spool_header *header)
{
    char name[MT_NODE_NAME_SIZE];
    if (kind == MT_DISK_OF_NODE)
        mt_names_of_node("spool", name);
    else
        snprintf(name, sizeof name, "rank-%06d.spool", header->rank);
    if (snprintf(spool_path, sizeof spool_path, "%s/%s", mt_directory_path(), name) >=
        (int)sizeof spool_path)
        return mt_fail(MT_ERR_LIMIT, "its name is too long");
    mt_disk_choose(spool_kind = kind, header->rank);
    return mt_spool_create(spool_path, header);
}

static mt_status create_wanted_spool(const mt_spool_header *header)
{
    if (mt_directory_log_job())
        return create_spool(MT_DISK_IN_MEMORY, header);
    if (mt_settings.per_node) {
        mt_status status = create_spool(MT_DISK_OF_NODE, header);
        if (status != MT_ERR_UNAVAILABLE)
            return status;
        snprintf(why_not_shared, sizeof why_not_shared, "%s", mt_error_text());
    }
    return create_spool(MT_DISK_OF_RANK, header);
}

static bool find_helper(const char *job_id, int rank)
{
    const char *const *log_job = mt_directory_log_job();
    return mt_heartbeat_start(mt_helper_life_mutex()) &&
           mt_helper_attach(job_id, log_job ? log_job[MT_LOG_KEY] : mt_directory_path(), log_job,
                            rank, mt_disk_descriptor()) == MT_OK;
}

static mt_status open_storage(const mt_spool_header *header, const char *job_id)
{
    MT_TRY(create_wanted_spool(header));
    if (!find_helper(job_id, header->rank) && spool_kind == MT_DISK_IN_MEMORY) {
        mt_storage_discard();
        return mt_fail(MT_ERR_UNAVAILABLE, "there is no helper to write the log");
    }
    mt_spool_lock();
    mt_status status = mt_spool_map_header();
    mt_spool_unlock();
    if (status == MT_OK)
        mt_exit_keep_environment();
    else
        mt_storage_discard();
    return status;
}

mt_status mt_storage_open(const mt_spool_header *header, const char *job_id)
{
    mt_section_enter();
    mt_status status = open_storage(header, job_id);
    mt_section_leave(NULL);
    return status;
}

void mt_storage_discard(void)
{
    mt_heartbeat_stop();
    mt_spool_discard();
}

void mt_storage_finalized(void)
{
    mt_section_enter();
    mt_heartbeat_stop();
    mt_spool_lock();
    mt_disk_close();
    mt_spool_unlock();
    if (*why_not_shared && mt_directory_is_ours_to_announce())
        mt_say("there is a file for each rank, not for each node: %s", why_not_shared);
    if (spool_kind != MT_DISK_IN_MEMORY)
        mt_exit_prepare(spool_path, spool_kind == MT_DISK_OF_NODE);
    mt_section_leave(NULL);
}

void mt_storage_aborting(void)
{
    mt_section_enter();
    if (spool_kind == MT_DISK_IN_MEMORY)
        mt_exit_await(mt_helper_take_leave(true));
    else
        mt_exit_announce();
    mt_section_leave(NULL);
}

void mt_storage_exit(int status)
{
    mt_section_enter();
    bool has_failed = mt_checked_get(&mt_header->ending) != MT_ENDING_FINALIZED;
    if (spool_kind == MT_DISK_IN_MEMORY)
        mt_exit_after_log(status, mt_helper_take_leave(has_failed));
    else
        mt_exit_pack(status);
    mt_section_leave(NULL);
}
