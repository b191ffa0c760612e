#include "runtime/spool/file.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/helper/client.h"
#include "runtime/helper/mirror.h"
#include "runtime/section.h"
#include "runtime/spool/disk.h"

mt_spool_header *mt_header;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static mt_spool_header first_header;
static mt_spool_mirrors mirrors;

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

static bool is_finalized(void)
{
    return mt_checked_get(&mt_header->ending) == MT_ENDING_FINALIZED;
}

mt_status mt_spool_put(uint64_t offset, mt_chunk_type type, const void *body, size_t bytes)
{
    if (is_finalized())
        return mt_fail(MT_ERR_NOT_RUNNING, "the spool is sealed");
    mt_chunk_head head = mt_chunk_head_for(type, body, bytes);
    return mt_disk_write(offset, (struct iovec[]){{&head, sizeof head}, {(void *)body, bytes}},
                         body ? 2 : 1);
}

/* Without a body, the zeros go first: a whole head promises that its room is there. */
mt_status mt_spool_append(mt_chunk_type type, const void *body, size_t bytes)
{
    uint64_t offset = mt_checked_get(&mt_header->length), start = offset + sizeof(mt_chunk_head);
    if (type == MT_CHUNK_BLOCK)
        MT_TRY(mt_disk_check_limit(start + bytes));
    mt_status status = body ? MT_OK : mt_disk_write_zeros(start, bytes);
    if (status == MT_OK)
        status = mt_spool_put(offset, type, body, bytes);
    if (status == MT_OK)
        mt_checked_set(&mt_header->length, start + bytes);
    else if (status == MT_ERR_SYSTEM)
        mt_disk_truncate(offset); /* a torn end takes room that the application may need */
    return status;
}

/* The header or a slot: mapped, else shared with the helper, else ours alone. */
static mt_status place_in_memory(uint64_t offset, void **memory)
{
    size_t bytes = mt_spool_mirror_bytes(offset);
    if ((*memory = mt_disk_map(offset, bytes)))
        return MT_OK;
    if (!mt_spool_mirrors_reserve(&mirrors))
        return mt_fail_memory();
    if (mt_helper_mirror(offset, bytes, memory) != MT_OK)
        *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (*memory == MAP_FAILED)
        return mt_fail_memory();
    mt_spool_mirrors_add(&mirrors, *memory, offset);
    return MT_OK;
}

mt_status mt_spool_add_slot(mt_slot **slot)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE),
             body = mt_checked_get(&mt_header->length) + sizeof(mt_chunk_head);
    uint64_t offset = (body + page - 1) / page * page;
    void *memory;
    MT_TRY(mt_spool_append(MT_CHUNK_SLOT, NULL, offset - body + MT_SLOT_BYTES));
    MT_TRY(place_in_memory(offset, &memory));
    mt_spool_header_mark(mt_header, MT_UNSAVED_UNMAPPED, mirrors.list.count > 0);
    *slot = memory;
    return MT_OK;
}

mt_status mt_spool_add_area(uint64_t bytes, mt_area *area)
{
    uint64_t offset = mt_checked_get(&mt_header->length) + sizeof(mt_chunk_head);
    MT_TRY(mt_spool_append(MT_CHUNK_AREA, NULL, bytes));
    *area = (mt_area){offset, bytes};
    return MT_OK;
}

static bool write_mirror(void *unused, uint64_t offset, const void *bytes, uint64_t count)
{
    (void)unused;
    return mt_disk_write(offset, &(struct iovec){(void *)bytes, count}, 1) == MT_OK;
}

static bool save_mirrors(void)
{
    return mt_spool_mirrors_save(&mirrors, write_mirror, NULL);
}

void mt_spool_beat(void)
{
    if (!mt_header || is_finalized())
        return;
    mt_spool_header_beat(mt_header);
    mt_disk_descriptor(); /* if the application has closed it, the lock is gone too */
    save_mirrors();
}

void mt_spool_seal(mt_ending ending)
{
    mt_spool_header_beat(mt_header);
    if (save_mirrors())
        mt_spool_header_mark(mt_header, MT_UNSAVED_UNMAPPED, false);
    mt_checked_set(&mt_header->ending, ending);
    save_mirrors();
}

bool mt_spool_is_gone(void)
{
    return mt_disk_is_removed();
}

mt_status mt_spool_create(const char *path, const mt_spool_header *header)
{
    static char page[MT_SPOOL_HEADER_BYTES];
    bool is_locked;
    MT_TRY(mt_disk_create(path, &is_locked));
    first_header = *header;
    if (is_locked)
        mt_spool_boot_id(first_header.boot_id);
    mt_spool_header_start(&first_header);
    memcpy(page, &first_header, sizeof first_header);
    mt_status status = mt_disk_write(0, &(struct iovec){page, sizeof page}, 1);
    if (status != MT_OK)
        mt_disk_remove();
    return status;
}

mt_status mt_spool_map_header(void)
{
    void *memory;
    MT_TRY(place_in_memory(0, &memory));
    mt_spool_header_mark(&first_header, MT_UNSAVED_UNMAPPED, mirrors.list.count > 0);
    mt_header = memcpy(memory, &first_header, sizeof first_header);
    return MT_OK;
}

void mt_spool_discard(void)
{
    mt_disk_remove();
    mt_header = NULL;
    mt_spool_mirrors_free(&mirrors);
}
