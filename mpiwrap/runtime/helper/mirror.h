/* Memory that stands for the header or a slot of a spool that is not mapped, and its way to the
 * file. The rank copies it at each beat, and the helper when the rank has ended. */
#ifndef MT_RUNTIME_HELPER_MIRROR_H
#define MT_RUNTIME_HELPER_MIRROR_H

#include "base/array.h"
#include "trace/spool/slot.h"

typedef struct {
    void *memory;
    uint64_t offset; /* 0 for the header */
    uint64_t saved_checksum;
} mt_spool_mirror;

typedef struct {
    MT_ARRAY(mt_spool_mirror) list;
    void *copy;
} mt_spool_mirrors;

static inline size_t mt_spool_mirror_bytes(uint64_t offset)
{
    return offset ? MT_SLOT_BYTES : MT_SPOOL_HEADER_BYTES;
}

/* Room for one more, which is then added as a mapping of mt_spool_mirror_bytes. */
bool mt_spool_mirrors_reserve(mt_spool_mirrors *mirrors);
void mt_spool_mirrors_add(mt_spool_mirrors *mirrors, void *memory, uint64_t offset);
void mt_spool_mirrors_free(mt_spool_mirrors *mirrors);

typedef bool mt_spool_mirror_writer(void *context, uint64_t offset, const void *bytes,
                                    uint64_t count);

/* Writes those that have changed, and says whether the file now has them all. A slot may be filled
 * meanwhile, but not emptied. */
bool mt_spool_mirrors_save(mt_spool_mirrors *mirrors, mt_spool_mirror_writer *write_at,
                           void *context);

/* All of it, or false with errno. */
bool mt_write_whole(int file, uint64_t offset, const void *bytes, uint64_t count);

#endif
