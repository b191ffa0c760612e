#include "log/reader.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash_map.h"
#include "base/rows.h"
#include "trace/spool/format.h"

enum { MOST_BYTES = 1 << 30, MOST_COMPRESSION = 1032, WINDOW_BYTES = 16 << 10 };

/* For a helper that is held up, and for clocks that differ between hosts. */
#define LATENESS_NS (60 * MT_NS_PER_SECOND)

#define damaged(how) mt_fail(MT_ERR_CORRUPT, "is damaged: " how)

typedef struct {
    uint64_t key; /* the writer */
    mt_log_part part;
} latest_snapshot;
typedef MT_HASH_MAP(latest_snapshot) latest_snapshots;

static bool read_head(const mt_log *log, uint64_t offset, mt_log_part *part)
{
    part->offset = offset + sizeof part->head;
    return part->offset <= log->size &&
           pread(log->file, &part->head, sizeof part->head, (off_t)offset) == sizeof part->head &&
           mt_log_segment_is_sound(&part->head) && part->head.bytes <= log->size - part->offset;
}

mt_status mt_log_open(int file, mt_log *log)
{
    *log = (mt_log){.file = file};
    struct stat about;
    if (fstat(file, &about) != 0 || !S_ISREG(about.st_mode))
        return mt_fail(MT_ERR_CORRUPT, "is not a plain file");
    log->size = (uint64_t)about.st_size;
    MT_TRY(mt_log_header_read(file, &log->header));
    if (!log->header.is_finished)
        return MT_OK;
    bool is_whole = read_head(log, sizeof log->header, &log->summary) &&
                    log->summary.head.type == MT_LOG_SUMMARY &&
                    read_head(log, log->summary.offset + log->summary.head.bytes, &log->job) &&
                    log->job.head.type == MT_LOG_JOB;
    return is_whole ? MT_OK : damaged("it is cut short, or a part fails its check");
}

mt_status mt_log_read(const mt_log *log, const mt_log_part *part, char **body)
{
    size_t bytes = part->head.bytes;
    *body = NULL;
    if (bytes > MOST_BYTES)
        return damaged("a part is too large");
    if (!(*body = malloc(bytes + 1)))
        return mt_fail_memory();
    if (pread(log->file, *body, bytes, (off_t)part->offset) == (ssize_t)bytes &&
        mt_spool_checksum_is(part->head.checksum, *body, bytes))
        return MT_OK;
    free(*body);
    *body = NULL;
    return damaged("a part fails its check");
}

/* A spool that was changed just now would be taken for a running rank's. */
static mt_status write_file(const char *path, const void *data, size_t bytes)
{
    FILE *out = fopen(path, "we");
    bool is_written = out && fwrite(data, 1, bytes, out) == bytes;
    if (out)
        is_written &= fclose(out) == 0;
    if (!is_written || utimensat(AT_FDCWD, path, (struct timespec[2]){{0}}, 0) != 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot be unpacked to %s: %m", path);
    return MT_OK;
}

/* Moves `at` to the deflated bytes. */
static mt_status take_deflated(const char **at, const char *end, mt_log_deflated *head)
{
    if ((size_t)(end - *at) < sizeof *head)
        return damaged("a part ends early");
    memcpy(head, *at, sizeof *head);
    *at += sizeof *head;
    bool fits = head->deflated_bytes <= (size_t)(end - *at) && head->bytes <= MOST_BYTES &&
                head->bytes <= head->deflated_bytes * MOST_COMPRESSION && head->rank >= 0 &&
                head->rank < MT_MAX_WORLD_SIZE;
    return fits ? MT_OK : damaged("a file in it has an impossible size or rank");
}

static mt_status inflate_to(const char *path, const mt_log_deflated *head, const char *deflated)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    void *data = malloc(head->bytes + 1);
    mt_status status =
        !inflater || !data ? mt_fail_memory()
        : libdeflate_deflate_decompress(inflater, deflated, head->deflated_bytes, data, head->bytes,
                                        NULL) != LIBDEFLATE_SUCCESS
            ? damaged("a file in it cannot be inflated")
            : write_file(path, data, head->bytes);
    free(data);
    libdeflate_free_decompressor(inflater);
    return status;
}

mt_status mt_log_extract_job(const mt_log *log, const char *path)
{
    char *body;
    MT_TRY(mt_log_read(log, &log->job, &body));
    const char *at = body;
    mt_log_deflated head;
    mt_status status = take_deflated(&at, body + log->job.head.bytes, &head);
    if (status == MT_OK)
        status = inflate_to(path, &head, at);
    free(body);
    return status;
}

/* Where the magic number next appears, or the end of the file. */
static uint64_t find_segment(const mt_log *log, uint64_t offset)
{
    const uint64_t magic = MT_LOG_SEGMENT_MAGIC;
    char window[WINDOW_BYTES];
    for (ssize_t got; (got = pread(log->file, window, sizeof window, (off_t)offset)) >=
                      (ssize_t)sizeof(mt_log_segment);
         offset += (size_t)got - sizeof magic) {
        const char *found = memmem(window, (size_t)got, &magic, sizeof magic);
        if (found)
            return offset + (uint64_t)(found - window);
    }
    return log->size;
}

static bool is_whole_snapshot(const mt_log *log, uint64_t offset, mt_log_part *part)
{
    char *body = NULL;
    bool is_whole = read_head(log, offset, part) && part->head.type == MT_LOG_SNAPSHOT &&
                    part->head.bytes >= sizeof(mt_log_snapshot) &&
                    mt_log_read(log, part, &body) == MT_OK;
    free(body);
    return is_whole;
}

static mt_status find_snapshots(const mt_log *log, latest_snapshots *latest)
{
    uint64_t at = MAX(sizeof log->header, log->job.offset + log->job.head.bytes);
    while ((at = find_segment(log, at)) < log->size) {
        mt_log_part part;
        if (!is_whole_snapshot(log, at++, &part))
            continue;
        latest_snapshot *row = mt_hash_at(latest, part.head.writer);
        if (!row)
            return mt_fail_memory();
        if (part.head.number >= row->part.head.number)
            row->part = part;
        at = part.offset + part.head.bytes;
    }
    return MT_OK;
}

/* Only the kernel that gave a lock can say for certain that it is gone. */
static bool may_be_followed(const mt_log_snapshot *snapshot)
{
    char boot_id[sizeof snapshot->boot_id];
    mt_spool_boot_id(boot_id);
    int64_t age_ns = mt_minus(mt_clock_ns(CLOCK_REALTIME), snapshot->epoch_ns);
    return snapshot->next_ns > 0 && age_ns > -LATENESS_NS &&
           age_ns < mt_plus(snapshot->next_ns, LATENESS_NS) &&
           (!*boot_id || strncmp(boot_id, snapshot->boot_id, sizeof boot_id) != 0);
}

static mt_status extract_ranks(const char *at, const char *end, const char *directory)
{
    for (mt_log_deflated head; at < end; at += head.deflated_bytes) {
        char path[PATH_MAX];
        MT_TRY(take_deflated(&at, end, &head));
        snprintf(path, sizeof path, "%s/rank-%06d.spool", directory, (int)head.rank);
        MT_TRY(inflate_to(path, &head, at));
    }
    return MT_OK;
}

static mt_status take_snapshots(const mt_log *log, const latest_snapshots *latest,
                                const char *directory, mt_log_state *state)
{
    int32_t lowest_rank = INT32_MAX;
    MT_HASH_EACH (row, latest) {
        char *body;
        mt_log_snapshot snapshot;
        MT_TRY(mt_log_read(log, &row->part, &body));
        memcpy(&snapshot, body, sizeof snapshot);
        mt_status status = directory ? extract_ranks(body + sizeof snapshot,
                                                     body + row->part.head.bytes, directory)
                                     : MT_OK;
        free(body);
        MT_TRY(status);
        state->lag_ns = MAX(state->lag_ns, snapshot.next_ns);
        state->is_running |= may_be_followed(&snapshot);
        if (snapshot.lowest_rank < lowest_rank)
            memcpy(state->program, snapshot.program, sizeof state->program - 1);
        lowest_rank = MIN(lowest_rank, snapshot.lowest_rank);
    }
    state->is_running |= (state->lag_ns > 0 || !latest->count) && mt_log_has_helpers(log->file);
    if (!latest->count && !state->is_running)
        return mt_fail(MT_ERR_CORRUPT, "holds nothing whole: it is damaged, its disk was full, or "
                                       "its job was killed as it began");
    return MT_OK;
}

mt_status mt_log_extract_spools(const mt_log *log, const char *directory, mt_log_state *state)
{
    *state = (mt_log_state){0};
    latest_snapshots latest = {0};
    mt_status status = find_snapshots(log, &latest);
    if (status == MT_OK)
        status = take_snapshots(log, &latest, directory, state);
    mt_hash_free(&latest);
    return status;
}

static mt_status copy_parts(const mt_log *log, const latest_snapshots *latest, FILE *out)
{
    MT_HASH_EACH (row, latest) {
        char *body;
        MT_TRY(mt_log_read(log, &row->part, &body));
        fwrite(&row->part.head, sizeof row->part.head, 1, out);
        fwrite(body, 1, row->part.head.bytes, out);
        free(body);
    }
    return MT_OK;
}

mt_status mt_log_copy_snapshots(const mt_log *log, FILE *out)
{
    latest_snapshots latest = {0};
    mt_status status = find_snapshots(log, &latest);
    if (status == MT_OK)
        status = copy_parts(log, &latest, out);
    mt_hash_free(&latest);
    return status;
}
