#include "runtime/storage.h"

#include <limits.h>

#include "runtime/exit_pack.h"
#include "runtime/spool/file.h"
#include "runtime/spool/heartbeat.h"

mt_status mt_storage_open(const mt_spool_header *header, const char *job_id)
{
    static char path[PATH_MAX];
    (void)job_id;
    mt_rank_path(header->rank, ".spool", path, sizeof path);
    MT_TRY(mt_spool_create(path, header));
    mt_heartbeat_start();
    return MT_OK;
}

void mt_storage_discard(void)
{
    mt_heartbeat_stop();
    mt_spool_discard();
}

void mt_storage_finalized(void)
{
    mt_heartbeat_stop();
}

void mt_storage_aborting(void)
{
    mt_exit_announce();
}

void mt_storage_exit(int status)
{
    (void)status;
    if (!mt_spool_is_gone() && mt_checked_get(&mt_header->ending) == MT_ENDING_FINALIZED)
        mt_exit_pack(mt_header->rank);
    mt_exit_announce();
}
