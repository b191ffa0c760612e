#include "trace/spool/format.h"

#include <stdio.h>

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
