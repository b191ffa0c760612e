/* The readers of pack.h that make no file. */
#include "trace/spool/pack.h"
#include "trace/spool/walk.h"

mt_status mt_spool_profile(const char *spool_path, mt_profile *profile)
{
    mt_spool spool;
    mt_status status = mt_spool_open(&spool, spool_path);
    if (status == MT_OK)
        status = mt_spool_walk(&spool, NULL, NULL);
    if (status == MT_OK)
        status = mt_spool_summarize(&spool);
    *profile = (mt_profile){0};
    if (status == MT_OK) {
        *profile = spool.profile;
        spool.profile = (mt_profile){0};
    }
    mt_spool_close(&spool);
    return status;
}

mt_status mt_spool_ending(const char *spool_path, mt_ending *ending)
{
    mt_spool spool;
    mt_status status = mt_spool_open_header(&spool, spool_path);
    *ending = status == MT_OK ? mt_spool_own_ending(&spool) : MT_ENDING_UNKNOWN;
    mt_spool_close(&spool);
    return status;
}

bool mt_spool_is_running(const char *spool_path)
{
    mt_ending ending;
    return mt_spool_ending(spool_path, &ending) == MT_OK && ending == MT_ENDING_RUNNING;
}
