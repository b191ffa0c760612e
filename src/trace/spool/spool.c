#include "trace/spool/spool.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/pool.h"

bool mt_spool_read_at(const mt_spool *spool, void *buffer, size_t bytes, uint64_t offset)
{
    return mt_member_read(spool->file, &spool->member, buffer, bytes, offset);
}

void mt_spool_damage(mt_spool *spool, const char *cause)
{
    if (spool->profile.info.damaged)
        return;
    spool->profile.info.damaged = 1;
    const char *text = mt_pool_print(&spool->profile.texts, "records are lost: %s", cause);
    mt_note_row *note = text ? mt_array_push(&spool->profile.notes) : NULL;
    if (note)
        note->text = text;
}

uint32_t mt_spool_known_comm(const mt_spool *spool, uint32_t comm)
{
    return comm <= spool->profile.comms.count ? comm : MT_COMM_NONE;
}

void mt_spool_close(mt_spool *spool)
{
    if (spool->file >= 0)
        close(spool->file);
    for (size_t i = 0; i < spool->lanes.count; i++) {
        free(spool->lanes.rows[i].written.rows);
        free(spool->lanes.rows[i].excerpts.rows);
        free(spool->lanes.rows[i].live);
    }
    free(spool->lanes.rows);
    mt_hash_free(&spool->totals.tallies);
    mt_profile_free(&spool->profile);
    *spool = (mt_spool){.file = -1};
}
