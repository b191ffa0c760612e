#include "trace/spool/header.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/member_path.h"
#include "trace/spool/format1.h"

/* Several missed heartbeats, and some for clocks that differ between hosts. */
#define SILENCE_NS (10 * MT_NS_PER_SECOND)

enum {
    NAP_US = 2000,
    NAPS_FOR_HELPER = 1500,
    NAPS_FOR_BEAT = 600,
    NAPS_FOR_SILENT_RANKS = 2500, /* in all, since a run may have thousands */
};

static bool is_time(int64_t ns)
{
    return ns >= 0 && ns < INT64_C(1) << 62;
}

static const mt_anchor *last_beat(const mt_spool_header *header)
{
    return &header->beats[mt_checked_get(&header->beat) % 2].anchor;
}

static bool makes_sense(mt_spool_header *header)
{
    if (!(header->version == 1 ? mt_format1_convert_header(header)
                               : mt_spool_header_is_sound(header)))
        return false;
    const mt_anchor *beat = last_beat(header);
    uint64_t ending = mt_checked_get(&header->ending);
    return header->rank >= 0 && header->rank < header->world_size &&
           header->world_size <= MT_MAX_WORLD_SIZE && ending >= MT_ENDING_RUNNING &&
           ending <= MT_ENDING_EXITED && is_time(header->first.node_ns) &&
           is_time(header->first.epoch_ns) && is_time(beat->node_ns) &&
           beat->node_ns > header->first.node_ns && beat->ticks > header->first.ticks;
}

static mt_status read_once(const mt_spool *spool, mt_spool_header *header)
{
    if (!mt_spool_read_at(spool, header, sizeof *header, 0))
        return mt_fail(MT_ERR_CORRUPT, "%s: the spool ends before its header does", spool->path);
    if (memcmp(header->magic, MT_SPOOL_MAGIC, sizeof header->magic) != 0)
        return mt_fail(MT_ERR_CORRUPT, "%s: not a spool of mpitally, or its header is damaged",
                       spool->path);
    if (header->version > MT_SPOOL_VERSION)
        return mt_fail(MT_ERR_VERSION,
                       "%s: format version %u is newer than this mpitally reads (%d); upgrade it, "
                       "unless the spool is damaged",
                       spool->path, header->version, MT_SPOOL_VERSION);
    if (!makes_sense(header))
        return mt_fail(MT_ERR_CORRUPT, "%s: the spool's header is damaged", spool->path);
    return MT_OK;
}

mt_status mt_spool_read_header(mt_spool *spool)
{
    mt_spool_header *header = &spool->header;
    if (read_once(spool, header) != MT_OK)
        MT_TRY(read_once(spool, header)); /* a beat may have fallen into the first reading */
    const mt_anchor *beat = last_beat(header);
    spool->ns_per_tick = mt_clock_ns_per_tick(&header->first, beat);
    spool->end = mt_checked_get(&header->end);
    spool->latest = beat->ticks - header->first.ticks;
    double died = (double)mt_checked_get(&header->died_ns) / spool->ns_per_tick;
    if (!spool->end && died > (double)spool->latest && died < 0x1p56)
        spool->latest = (uint64_t)died;
    return MT_OK;
}

typedef enum { LOCK_UNKNOWN, LOCK_FREE, LOCK_HELD } lock_state;

static lock_state lock_at(const mt_spool *spool, int whose)
{
    off_t byte = mt_member_lock_byte(&spool->member, whose);
    struct flock lock = {.l_type = F_RDLCK, .l_start = byte, .l_len = 1};
    return fcntl(spool->file, F_GETLK, &lock) != 0 ? LOCK_UNKNOWN
           : lock.l_type == F_UNLCK                ? LOCK_FREE
                                                   : LOCK_HELD;
}

/* Waits while the node's helper is saving what a dead rank left. */
static lock_state lock_of_rank(const mt_spool *spool)
{
    lock_state state = lock_at(spool, MT_LOCK_OF_RANK);
    for (int nap = 0; state == LOCK_FREE && lock_at(spool, MT_LOCK_OF_HELPER) == LOCK_HELD; nap++) {
        if (nap == NAPS_FOR_HELPER)
            return LOCK_HELD;
        usleep(NAP_US);
    }
    return state;
}

static bool beats_again(const mt_spool *spool)
{
    static _Atomic int wasted_naps;
    for (int nap = 0; nap < NAPS_FOR_BEAT && wasted_naps + nap < NAPS_FOR_SILENT_RANKS; nap++) {
        mt_spool_header later;
        usleep(NAP_US);
        if (read_once(spool, &later) == MT_OK && later.beat.word != spool->header.beat.word)
            return true;
    }
    wasted_naps += NAPS_FOR_BEAT;
    return false;
}

/* The rank's real-time clock may be wrong. Where its last beat lies in the future, or the file has
 * changed since, only another beat tells. */
static bool is_beating(const mt_spool *spool)
{
    int64_t now_ns = mt_clock_ns(CLOCK_REALTIME), beat_ns = last_beat(&spool->header)->epoch_ns;
    if (beat_ns > now_ns - SILENCE_NS && beat_ns < now_ns + SILENCE_NS)
        return true;
    struct stat file;
    bool is_fresh =
        fstat(spool->file, &file) == 0 && file.st_mtime > (now_ns - SILENCE_NS) / MT_NS_PER_SECOND;
    return spool->header.version > 1 && (beat_ns > now_ns || is_fresh) && beats_again(spool);
}

/* A rank holds a lock on its spool while it lives. Only the kernel that gave the lock can say for
 * certain that it is gone; elsewhere the heartbeat decides. */
static bool is_running(const mt_spool *spool, lock_state lock)
{
    const mt_spool_header *header = &spool->header;
    if (mt_checked_get(&header->ending) != MT_ENDING_RUNNING || mt_checked_get(&header->died_ns))
        return false;
    if (lock == LOCK_HELD)
        return true;
    char boot_id[sizeof header->boot_id];
    mt_spool_boot_id(boot_id);
    if (lock == LOCK_FREE && *boot_id && !strncmp(boot_id, header->boot_id, sizeof boot_id))
        return false;
    return is_beating(spool);
}

static mt_status open_file(mt_spool *spool)
{
    const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK;
    char container[PATH_MAX];
    spool->file = open(spool->path, flags);
    int32_t rank = spool->file < 0 ? mt_member_split_path(spool->path, container) : -1;
    if (rank >= 0)
        spool->file = open(container, flags);
    if (spool->file < 0)
        return mt_fail(errno == ENOENT ? MT_ERR_NOT_FOUND : MT_ERR_SYSTEM, "cannot open %s: %m",
                       spool->path);
    if (rank >= 0 && !mt_member_find(spool->file, rank, &spool->member))
        return mt_fail(MT_ERR_NOT_FOUND, "%s lacks rank %d", container, rank);
    return MT_OK;
}

mt_status mt_spool_open_header(mt_spool *spool, const char *path)
{
    *spool = (mt_spool){.path = path};
    MT_TRY(open_file(spool));
    lock_state lock = lock_of_rank(spool);
    MT_TRY(mt_spool_read_header(spool));
    spool->running = is_running(spool, lock);
    return MT_OK;
}
