#include "runtime/storage.h"

#include <limits.h>
#include <stdio.h>

#include "runtime/exit_pack.h"
#include "runtime/helper/client.h"
#include "runtime/run/directory.h"
#include "runtime/section.h"
#include "runtime/spool/disk.h"
#include "runtime/spool/file.h"
#include "runtime/spool/heartbeat.h"

static char spool_path[PATH_MAX];

static mt_status open_storage(const mt_spool_header *header, const char *job_id)
{
    if (snprintf(spool_path, sizeof spool_path, "%s/rank-%06d.spool", mt_directory_path(),
                 header->rank) >= (int)sizeof spool_path)
        return mt_fail(MT_ERR_LIMIT, "its name is too long");
    MT_TRY(mt_spool_create(spool_path, header));
    if (mt_heartbeat_start(mt_helper_life_mutex()))
        mt_helper_attach(job_id, mt_directory_path(), header->rank, mt_disk_descriptor());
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
    mt_exit_prepare(spool_path);
    mt_section_leave(NULL);
}

void mt_storage_aborting(void)
{
    mt_section_enter();
    mt_exit_announce();
    mt_section_leave(NULL);
}

void mt_storage_exit(int status)
{
    mt_section_enter();
    mt_exit_pack(status);
    mt_section_leave(NULL);
}
