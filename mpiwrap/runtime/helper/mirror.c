#include "runtime/helper/mirror.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each word of the header carries its own check, so any moment will do. */
__attribute__((no_sanitize("thread"))) static size_t snapshot_header(const void *header, void *copy)
{
    for (size_t i = 0; i < sizeof(mt_spool_header) / 8; i++)
        ((uint64_t *)copy)[i] = ((const volatile uint64_t *)header)[i];
    return sizeof(mt_spool_header);
}

/* A slot's head goes after its records, so that it tells of nothing that the file lacks. */
static bool save(mt_spool_mirror *mirror, void *copy, mt_spool_mirror_writer *write_at,
                 void *context)
{
    size_t bytes = mirror->offset ? mt_slot_snapshot(mirror->memory, copy)
                                  : snapshot_header(mirror->memory, copy);
    uint64_t checksum = mt_spool_checksum(copy, bytes);
    if (checksum == mirror->saved_checksum)
        return true;
    size_t first = mirror->offset ? sizeof(mt_slot) : bytes;
    bool is_saved = (first == bytes || write_at(context, mirror->offset + first,
                                                (char *)copy + first, bytes - first)) &&
                    write_at(context, mirror->offset, copy, first);
    mirror->saved_checksum = is_saved ? checksum : 0;
    return is_saved;
}

bool mt_spool_mirrors_reserve(mt_spool_mirrors *mirrors)
{
    if (!mirrors->copy)
        mirrors->copy = malloc(MT_SLOT_BYTES);
    return mirrors->copy && mt_array_reserve(&mirrors->list, mirrors->list.count);
}

void mt_spool_mirrors_add(mt_spool_mirrors *mirrors, void *memory, uint64_t offset)
{
    mirrors->list.rows[mirrors->list.count++] = (mt_spool_mirror){memory, offset, 0};
}

/* The header, which was added first, goes last for the same reason. */
bool mt_spool_mirrors_save(mt_spool_mirrors *mirrors, mt_spool_mirror_writer *write_at,
                           void *context)
{
    bool are_saved = true;
    for (size_t i = mirrors->list.count; i-- > 0;)
        are_saved &= save(&mirrors->list.rows[i], mirrors->copy, write_at, context);
    return are_saved;
}

void mt_spool_mirrors_free(mt_spool_mirrors *mirrors)
{
    for (size_t i = 0; i < mirrors->list.count; i++)
        munmap(mirrors->list.rows[i].memory, mt_spool_mirror_bytes(mirrors->list.rows[i].offset));
    free(mirrors->list.rows);
    free(mirrors->copy);
    *mirrors = (mt_spool_mirrors){0};
}

bool mt_write_whole(int file, uint64_t offset, const void *bytes, uint64_t count)
{
    for (uint64_t done = 0; done < count;) {
        ssize_t written = TEMP_FAILURE_RETRY(
            pwrite(file, (const char *)bytes + done, count - done, (off_t)(offset + done)));
        if (!written)
            errno = ENOSPC;
        if (written <= 0)
            return false;
        done += (uint64_t)written;
    }
    return true;
}
