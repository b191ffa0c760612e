#include "runtime/threads/region_names.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash_map.h"
#include "runtime/spool/define.h"
#include "runtime/state.h"

enum { LONGEST_SHOWN = 1024 };

typedef struct {
    const char *key;
    mt_region *region;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static MT_HASH_MAP(entry) by_name;
static mt_region *by_id[MT_MAX_REGIONS];
static _Atomic size_t count, defined;

static mt_region *add(const char *name)
{
    size_t size = strlen(name) + 1;
    mt_region *region = count < MT_MAX_REGIONS ? malloc(sizeof *region + size) : NULL;
    entry *added = region ? mt_hash_at(&by_name, memcpy(region->name, name, size)) : NULL;
    if (!added) {
        free(region);
        return NULL;
    }
    region->id = (int32_t)count;
    added->region = by_id[count] = region;
    count++;
    return region;
}

const mt_region *mt_region_named(const char *name)
{
    pthread_mutex_lock(&lock);
    const entry *known = mt_hash_find(&by_name, name);
    const mt_region *region = known ? known->region : add(name);
    pthread_mutex_unlock(&lock);
    if (!region)
        mt_warn("regions after the first %d names are not recorded", MT_MAX_REGIONS);
    return region;
}

/* A very long name is cut between characters, and its hash keeps it apart from others. */
static void define(const mt_region *region)
{
    static char cut[LONGEST_SHOWN + sizeof "... #0123456789abcdef"];
    const char *name = region->name;
    if (strlen(name) > LONGEST_SHOWN) {
        int length = LONGEST_SHOWN;
        while (length && (name[length] & 0xc0) == 0x80)
            length--;
        snprintf(cut, sizeof cut, "%.*s... #%016" PRIx64, length, name, mt_hash_text(name));
        name = cut;
    }
    mt_define(MT_CHUNK_REGION, &(mt_definition){.id = (uint32_t)region->id},
              (const char *[]){name, NULL});
}

/* In order, since the reader takes a gap among the ids for damage. */
void mt_regions_define(void)
{
    if (defined == count)
        return;
    pthread_mutex_lock(&lock);
    for (; defined < count; defined++)
        define(by_id[defined]);
    pthread_mutex_unlock(&lock);
}
