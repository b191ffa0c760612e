#include "trace/spool/format.h"

#include <stdio.h>
#include <string.h>

/* Inlined, so that the wrapper needs no further library. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t mt_spool_checksum(const void *bytes, size_t count)
{
    return bytes ? XXH3_64bits(bytes, count) : 0;
}

mt_chunk_head mt_chunk_head_for(mt_chunk_type type, const void *body, size_t bytes)
{
    mt_chunk_head head = {MT_CHUNK_MAGIC, type, bytes, mt_spool_checksum(body, bytes), 0};
    head.head_checksum = mt_spool_checksum(&head, offsetof(mt_chunk_head, head_checksum));
    return head;
}

bool mt_chunk_head_is_whole(const mt_chunk_head *head)
{
    return head->magic == MT_CHUNK_MAGIC && head->bytes % 8 == 0 &&
           head->bytes <= MT_MAX_CHUNK_BYTES &&
           mt_spool_checksum_is(head->head_checksum, head, offsetof(mt_chunk_head, head_checksum));
}

bool mt_spool_checksum_is(uint64_t checksum, const void *bytes, size_t count)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    checksum = mt_spool_checksum(bytes, count); /* or no mutation would get past this */
#endif
    return checksum == mt_spool_checksum(bytes, count);
}

static mt_beat beat_now(void)
{
    mt_beat beat = {mt_clock_anchor(), 0};
    beat.checksum = mt_spool_checksum(&beat.anchor, sizeof beat.anchor);
    return beat;
}

void mt_spool_header_start(mt_spool_header *header)
{
    memcpy(header->magic, MT_SPOOL_MAGIC, sizeof header->magic);
    header->version = MT_SPOOL_VERSION;
    header->checksum = mt_spool_checksum(header, offsetof(mt_spool_header, checksum));
    header->beats[0] = beat_now();
    for (size_t at = offsetof(mt_spool_header, beat); at < sizeof *header; at += sizeof(mt_checked))
        mt_checked_set((mt_checked *)((char *)header + at), 0);
    mt_checked_set(&header->ending, MT_ENDING_RUNNING);
    mt_checked_set(&header->length, MT_SPOOL_HEADER_BYTES);
}

bool mt_spool_header_is_sound(const mt_spool_header *header)
{
    for (size_t at = offsetof(mt_spool_header, beat); at < sizeof *header; at += sizeof(mt_checked))
        if (!mt_checked_is_sound(*(const mt_checked *)((const char *)header + at)))
            return false;
    const mt_beat *beat = &header->beats[mt_checked_get(&header->beat) % 2];
    return mt_spool_checksum_is(header->checksum, header, offsetof(mt_spool_header, checksum)) &&
           mt_spool_checksum_is(beat->checksum, &beat->anchor, sizeof beat->anchor);
}

void mt_spool_header_beat(mt_spool_header *header)
{
    uint64_t next = mt_checked_get(&header->beat) + 1;
    header->beats[next % 2] = beat_now();
    mt_checked_set(&header->beat, next);
}

void mt_spool_boot_id(char id[40])
{
    id[0] = '\0';
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (!file)
        return;
    if (!fgets(id, 40, file))
        id[0] = '\0';
    fclose(file);
}
