/* The readers of pack.h that make no file. */
#include "trace/idle.h"
#include "trace/spool/header.h"
#include "trace/spool/pack.h"
#include "trace/spool/reader.h"
#include "trace/spool/summary.h"
#include "trace/spool/walk.h"

static mt_status add_up(mt_spool *spool)
{
    mt_walk walk;
    mt_status status = mt_walk_start(&walk, spool);
    for (mt_record_type type; status == MT_OK && mt_walk_peek(&walk, &type);)
        mt_walk_take(&walk, type, &(mt_record){0});
    return mt_walk_end(&walk, status);
}

mt_status mt_spool_profile(const char *spool_path, mt_profile *profile)
{
    mt_spool spool;
    mt_status status = mt_spool_open(&spool, spool_path);
    if (status == MT_OK)
        status = add_up(&spool);
    if (status == MT_OK)
        status = mt_spool_summarize(&spool);
    if (status == MT_OK && mt_spool_has_stacks(&spool))
        status = mt_idle_blame(&spool.profile, &(mt_idle_timeline){0});
    *profile = (mt_profile){0};
    if (status == MT_OK) {
        *profile = spool.profile;
        spool.profile = (mt_profile){0};
    }
    mt_spool_close(&spool);
    return status;
}

bool mt_spool_is_running(const char *spool_path)
{
    mt_spool spool;
    bool running = mt_spool_open_header(&spool, spool_path) == MT_OK && spool.running;
    mt_spool_close(&spool);
    return running;
}
