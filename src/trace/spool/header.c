/* A spool's header: whether it is one, whether its rank lives, and its clock. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/pool.h"
#include "trace/spool/reader.h"

/* Several missed heartbeats, and some for clocks that differ between hosts. */
#define SILENCE_NS (10 * MT_NS_PER_SECOND)

bool mt_spool_read_at(const mt_spool *spool, void *buffer, size_t bytes, uint64_t offset)
{
    return pread(spool->file, buffer, bytes, (off_t)offset) == (ssize_t)bytes;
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

/* A rank holds a lock on its spool while it lives. Only the kernel that gave the lock can say for
 * certain that it is gone; elsewhere the heartbeat decides. */
static bool is_running(const mt_spool *spool, const mt_anchor *beat)
{
    if (spool->header.ending != MT_ENDING_RUNNING)
        return false;
    struct flock lock = {.l_type = F_RDLCK};
    bool answered = fcntl(spool->file, F_GETLK, &lock) == 0;
    if (answered && lock.l_type != F_UNLCK)
        return true;
    char boot_id[sizeof spool->header.boot_id];
    mt_spool_boot_id(boot_id);
    if (answered && *boot_id && !strncmp(boot_id, spool->header.boot_id, sizeof boot_id))
        return false;
    return beat->epoch_ns > mt_clock_ns(CLOCK_REALTIME) - SILENCE_NS;
}

static bool is_time(int64_t ns)
{
    return ns >= 0 && ns < INT64_C(1) << 62;
}

static bool makes_sense(const mt_spool_header *header, const mt_anchor *beat)
{
    return mt_spool_checksum_is(header->checksum, header, offsetof(mt_spool_header, checksum)) &&
           (!header->final_checksum ||
            mt_spool_checksum_is(header->final_checksum, header,
                                 offsetof(mt_spool_header, final_checksum))) &&
           header->rank >= 0 && header->rank < header->world_size &&
           header->world_size <= MT_MAX_WORLD_SIZE && header->ending >= MT_ENDING_RUNNING &&
           header->ending <= MT_ENDING_EXITED && is_time(header->first.node_ns) &&
           is_time(header->first.epoch_ns) && is_time(beat->node_ns) &&
           beat->node_ns > header->first.node_ns && beat->ticks > header->first.ticks;
}

mt_status mt_spool_read_header(mt_spool *spool)
{
    mt_spool_header *header = &spool->header;
    if (!mt_spool_read_at(spool, header, sizeof *header, 0))
        return mt_fail(MT_ERR_CORRUPT, "%s: the spool ends before its header does", spool->path);
    if (memcmp(header->magic, MT_SPOOL_MAGIC, sizeof header->magic) != 0)
        return mt_fail(MT_ERR_CORRUPT, "%s: not a spool of mpitally", spool->path);
    if (header->version > MT_FORMAT_VERSION)
        return mt_fail(MT_ERR_VERSION,
                       "%s: format version %u is newer than this mpitally reads (%d); upgrade it",
                       spool->path, header->version, MT_FORMAT_VERSION);
    const mt_anchor *beat = &header->beats[header->beat % 2];
    if (!makes_sense(header, beat))
        return mt_fail(MT_ERR_CORRUPT, "%s: the spool's header is damaged", spool->path);
    spool->latest = beat->ticks - header->first.ticks;
    spool->ns_per_tick = mt_clock_ns_per_tick(&header->first, beat);
    spool->running = is_running(spool, beat);
    return MT_OK;
}

mt_status mt_spool_open_header(mt_spool *spool, const char *path)
{
    *spool = (mt_spool){.path = path, .totals = MT_TOTALS_EMPTY};
    spool->file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (spool->file < 0)
        return mt_fail(errno == ENOENT ? MT_ERR_NOT_FOUND : MT_ERR_SYSTEM, "cannot open %s: %m",
                       path);
    return mt_spool_read_header(spool);
}

mt_ending mt_spool_own_ending(const mt_spool *spool)
{
    bool silent = spool->header.ending == MT_ENDING_RUNNING && !spool->running;
    return silent ? MT_ENDING_UNKNOWN : (mt_ending)spool->header.ending;
}
