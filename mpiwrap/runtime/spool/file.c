#include "runtime/spool/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtime/section.h"

/* Memory that stands for a part of the file, where the file system has no shared mappings. */
typedef struct {
    const void *memory;
    uint64_t offset, bytes;
} stand_in;

mt_spool_header *mt_header;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int file = -1;
static struct statx identity;
static char spool_path[PATH_MAX];
static MT_ARRAY(stand_in) stand_ins;

void mt_spool_lock(void)
{
    mt_section_enter();
    pthread_mutex_lock(&lock);
}

void mt_spool_unlock(void)
{
    pthread_mutex_unlock(&lock);
    mt_section_leave(NULL);
}

/* Not fstat: for the file's times, NFS would first send every write to the server, and wait. */
static bool identify(struct statx *facts)
{
    return statx(file, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO | STATX_NLINK, facts) == 0;
}

/* The application may have closed our descriptor, and the number may now be one of its files. */
bool mt_spool_is_gone(void)
{
    struct statx now;
    return !identify(&now) || now.stx_ino != identity.stx_ino || !now.stx_nlink ||
           now.stx_dev_major != identity.stx_dev_major ||
           now.stx_dev_minor != identity.stx_dev_minor;
}

/* A write past `ulimit -f` would kill the process with SIGXFSZ. */
static mt_status write_at(uint64_t offset, struct iovec *parts, int count)
{
    uint64_t end = offset;
    for (int i = 0; i < count; i++)
        end += parts[i].iov_len;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && end > limit.rlim_cur)
        return mt_fail(MT_ERR_LIMIT, "the file size limit (ulimit -f) is reached");
    if (mt_spool_is_gone())
        return mt_fail(MT_ERR_SYSTEM, "the spool was removed or closed");
    while (offset < end) {
        ssize_t written = pwritev(file, parts, count, (off_t)offset);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return mt_fail(MT_ERR_SYSTEM, "%m");
        offset += (uint64_t)written;
        for (int i = 0; i < count; i++) {
            size_t done = (size_t)written < parts[i].iov_len ? (size_t)written : parts[i].iov_len;
            parts[i] = (struct iovec){(char *)parts[i].iov_base + done, parts[i].iov_len - done};
            written -= (ssize_t)done;
        }
    }
    return MT_OK;
}

/* Real zeros, since a store into a hole raises SIGBUS on a full disk. */
static mt_status write_zeros(uint64_t offset, uint64_t bytes)
{
    static char zeros[64 << 10];
    for (uint64_t done = 0; done < bytes; done += sizeof zeros) {
        struct iovec part = {zeros, bytes - done < sizeof zeros ? bytes - done : sizeof zeros};
        MT_TRY(write_at(offset + done, &part, 1));
    }
    return MT_OK;
}

mt_status mt_spool_put(uint64_t offset, mt_chunk_type type, const void *body, size_t bytes)
{
    if (mt_checked_get(&mt_header->ending) == MT_ENDING_FINALIZED)
        return mt_fail(MT_ERR_NOT_RUNNING, "the spool is sealed");
    mt_chunk_head head = mt_chunk_head_for(type, body, bytes);
    return write_at(offset, (struct iovec[]){{&head, sizeof head}, {(void *)body, bytes}},
                    body ? 2 : 1);
}

/* Without a body, the zeros go first: a whole head promises that its room is there. */
mt_status mt_spool_append(mt_chunk_type type, const void *body, size_t bytes)
{
    uint64_t offset = mt_checked_get(&mt_header->length);
    mt_status status = body ? MT_OK : write_zeros(offset + sizeof(mt_chunk_head), bytes);
    if (status == MT_OK)
        status = mt_spool_put(offset, type, body, bytes);
    if (status == MT_OK)
        mt_checked_set(&mt_header->length, offset + sizeof(mt_chunk_head) + bytes);
    else if (status == MT_ERR_SYSTEM && !mt_spool_is_gone() && ftruncate(file, (off_t)offset) != 0)
        return status; /* a torn end does no harm, but takes space that the application may need */
    return status;
}

static void *map(uint64_t offset, uint64_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)offset);
    if (memory != MAP_FAILED)
        return memory;
    stand_in *entry = (memory = calloc(1, bytes)) ? mt_array_push(&stand_ins) : NULL;
    if (!entry) {
        free(memory);
        return NULL;
    }
    *entry = (stand_in){memory, offset, bytes};
    return memory;
}

mt_status mt_spool_add_slot(mt_slot **slot)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE),
             body = mt_checked_get(&mt_header->length) + sizeof(mt_chunk_head);
    uint64_t offset = (body + page - 1) / page * page;
    MT_TRY(mt_spool_append(MT_CHUNK_SLOT, NULL, offset - body + MT_SLOT_BYTES));
    *slot = map(offset, MT_SLOT_BYTES);
    return *slot ? MT_OK : mt_fail_memory();
}

mt_status mt_spool_add_area(uint64_t bytes, mt_area *area)
{
    uint64_t offset = mt_checked_get(&mt_header->length) + sizeof(mt_chunk_head);
    MT_TRY(mt_spool_append(MT_CHUNK_AREA, NULL, bytes));
    *area = (mt_area){offset, bytes};
    return MT_OK;
}

/* Last to first, so that the header tells of nothing that is not there yet. */
static void save_stand_ins(void)
{
    for (size_t i = stand_ins.count; i-- > 0;) {
        const stand_in *entry = &stand_ins.rows[i];
        write_at(entry->offset, &(struct iovec){(void *)entry->memory, entry->bytes}, 1);
    }
}

void mt_spool_beat(void)
{
    if (mt_checked_get(&mt_header->ending) == MT_ENDING_FINALIZED)
        return;
    mt_spool_header_beat(mt_header);
    save_stand_ins();
}

void mt_spool_seal(mt_ending ending)
{
    mt_spool_header_beat(mt_header);
    if (stand_ins.count)
        mt_spool_header_mark(mt_header, MT_UNSAVED_UNMAPPED, false);
    mt_checked_set(&mt_header->ending, ending);
    save_stand_ins();
}

static mt_status start_file(mt_spool_header *header)
{
    if (!identify(&identity))
        return mt_fail(MT_ERR_SYSTEM, "%m");
    if (fcntl(file, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0)
        mt_spool_boot_id(header->boot_id);
    mt_spool_header_start(header);

    char page[MT_SPOOL_HEADER_BYTES] = {0};
    memcpy(page, header, sizeof *header);
    MT_TRY(write_at(0, &(struct iovec){page, sizeof page}, 1));
    mt_spool_header *mapped = map(0, sizeof page);
    if (!mapped)
        return mt_fail_memory();
    if (stand_ins.count) {
        *mapped = *header;
        mt_spool_header_mark(mapped, MT_UNSAVED_UNMAPPED, true);
    }
    mt_header = mapped;
    return MT_OK;
}

mt_status mt_spool_create(const char *path, const mt_spool_header *header)
{
    file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return mt_fail(MT_ERR_SYSTEM, "%m");
    snprintf(spool_path, sizeof spool_path, "%s", path);
    mt_spool_header copy = *header;
    mt_status status = start_file(&copy);
    if (status != MT_OK)
        mt_spool_discard();
    return status;
}

void mt_spool_discard(void)
{
    unlink(spool_path);
    close(file);
    file = -1;
    mt_header = NULL;
}
