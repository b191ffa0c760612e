#include "runtime/helper/log/spool_copy.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/rows.h"
#include "trace/spool/slot.h"

enum { TRIES = 8 };

typedef struct {
    uint64_t offset;
    mt_slot *copy;
} slot_copy;
typedef MT_ARRAY(slot_copy) slot_copies;

/* Its thread may start a new block meanwhile. What lies past the records is zeroed, to deflate. */
static bool copy_slot(int file, slot_copy *slot)
{
    const mt_slot *live =
        mmap(NULL, MT_SLOT_BYTES, PROT_READ, MAP_SHARED, file, (off_t)slot->offset);
    if (live == MAP_FAILED)
        return false;
    bool is_steady = false;
    for (int try = 0; !is_steady && try < TRIES; try++) {
        uint64_t number = __atomic_load_n(&live->block.number, __ATOMIC_ACQUIRE);
        size_t used = mt_slot_snapshot(live, slot->copy);
        memset((char *)slot->copy + used, 0, MT_SLOT_BYTES - used);
        is_steady = number == __atomic_load_n(&live->block.number, __ATOMIC_ACQUIRE);
    }
    munmap((void *)live, MT_SLOT_BYTES);
    return is_steady;
}

static bool copy_slots(int file, const mt_spool_header *header, slot_copies *slots)
{
    mt_chunk_head head;
    for (uint64_t at = MT_SPOOL_HEADER_BYTES;
         at < mt_checked_get(&header->length) && slots->count < mt_checked_get(&header->slots);) {
        if (pread(file, &head, sizeof head, (off_t)at) != sizeof head ||
            !mt_chunk_head_is_whole(&head))
            return false;
        at += sizeof head + head.bytes;
        if (head.type != MT_CHUNK_SLOT)
            continue;
        slot_copy *slot = mt_array_push(slots);
        if (!slot || !(slot->copy = malloc(MT_SLOT_BYTES)))
            return false;
        slot->offset = at - MT_SLOT_BYTES;
        if (!copy_slot(file, slot))
            return false;
    }
    return true;
}

static bool read_header(int file, mt_spool_header *header)
{
    for (int try = 0; try < TRIES; try++)
        if (pread(file, header, sizeof *header, 0) == sizeof *header &&
            mt_spool_header_is_sound(header))
            return true;
    return false;
}

static char *read_all(int file, size_t *bytes)
{
    struct stat about;
    char *data = fstat(file, &about) == 0 ? malloc((size_t)about.st_size) : NULL;
    if (data && pread(file, data, (size_t)about.st_size, 0) == about.st_size) {
        *bytes = (size_t)about.st_size;
        return data;
    }
    free(data);
    return NULL;
}

/* The slots go first, so that a block which leaves its slot is found in one place at least. */
void *mt_spool_copy(int file, size_t *bytes)
{
    mt_spool_header header;
    slot_copies slots = {0};
    char *data = read_header(file, &header) && copy_slots(file, &header, &slots)
                     ? read_all(file, bytes)
                     : NULL;
    if (data)
        memcpy(data, &header, sizeof header);
    MT_EACH (slot, &slots) {
        if (data)
            memcpy(data + slot->offset, slot->copy, MT_SLOT_BYTES);
        free(slot->copy);
    }
    free(slots.rows);
    return data;
}
