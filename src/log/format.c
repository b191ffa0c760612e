#include "log/format.h"

#include <fcntl.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "trace/spool/format.h"

static uint64_t header_checksum(const mt_log_header *header)
{
    return mt_spool_checksum(header, offsetof(mt_log_header, checksum));
}

void mt_log_header_seal(mt_log_header *header)
{
    strncpy(header->magic, MT_LOG_MAGIC, sizeof header->magic);
    header->version = MT_LOG_VERSION;
    header->checksum = header_checksum(header);
}

mt_status mt_log_header_read(int file, mt_log_header *header)
{
    *header = (mt_log_header){0};
    ssize_t size = pread(file, header, sizeof *header, 0);
    if (size < 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot be read: %m");
    if (size == 0)
        return mt_fail(MT_ERR_CORRUPT, "is empty");
    if (memcmp(header->magic, MT_LOG_MAGIC, strlen(MT_LOG_MAGIC)) != 0)
        return mt_fail(MT_ERR_CORRUPT, "is not a log of mpitally, or its start is damaged");
    if (header->checksum != header_checksum(header))
        return mt_fail(MT_ERR_CORRUPT, "is damaged: its header fails its check");
    if (header->version > MT_LOG_VERSION)
        return mt_fail(
            MT_ERR_VERSION,
            "has format version %u, and this mpitally reads up to %d; use a newer release",
            header->version, MT_LOG_VERSION);
    header->job_id[sizeof header->job_id - 1] = header->step[sizeof header->step - 1] = '\0';
    return MT_OK;
}

static uint64_t head_checksum(const mt_log_segment *head)
{
    return mt_spool_checksum(head, offsetof(mt_log_segment, head_checksum));
}

void mt_log_segment_seal(mt_log_segment *head, const void *body)
{
    head->magic = MT_LOG_SEGMENT_MAGIC;
    head->checksum = mt_spool_checksum(body, head->bytes);
    head->head_checksum = head_checksum(head);
}

bool mt_log_segment_is_sound(const mt_log_segment *head)
{
    return head->magic == MT_LOG_SEGMENT_MAGIC && head->head_checksum == head_checksum(head);
}

bool mt_log_has_helpers(int file)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = MT_LOG_LOCK_OF_HELPERS, .l_len = 1};
    return fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

mt_status mt_log_deflate(FILE *out, int64_t rank, const void *data, size_t bytes, int level)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
    size_t room = libdeflate_deflate_compress_bound(compressor, bytes);
    void *deflated = compressor ? malloc(room) : NULL;
    mt_log_deflated head = {rank, bytes, 0};
    if (deflated)
        head.deflated_bytes = libdeflate_deflate_compress(compressor, data, bytes, deflated, room);
    bool is_written = deflated && fwrite(&head, sizeof head, 1, out) &&
                      fwrite(deflated, head.deflated_bytes, 1, out);
    free(deflated);
    libdeflate_free_compressor(compressor);
    return is_written ? MT_OK : mt_fail_memory();
}
