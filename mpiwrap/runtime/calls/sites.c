#include "runtime/calls/sites.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/hash_map.h"
#include "base/pool.h"
#include "base/rows.h"
#include "runtime/calls/code_files.h"
#include "runtime/run/directory.h"
#include "runtime/section.h"
#include "runtime/spool/define.h"
#include "runtime/state.h"

enum {
    PLACES = 1 << MT_SITE_CACHE_BITS,
    MOST_SITES = PLACES / 4 * 3, /* the rest is for one site per function */
};

typedef struct {
    const char *name, *build_id, *path;
} known_file;

/* So that a plug-in which is loaded again, at any address, keeps its sites. */
typedef struct {
    struct {
        const char *function, *path;
        uintptr_t offset;
    } key;
    uint32_t site;
} known_site;

/* Open addressing. An entry's address is written last, so readers need no lock. It changes again
 * only once no code is at that address. */
mt_site_entry mt_site_cache[PLACES];
static const char forgotten;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint site_count, used_places;
static MT_ARRAY(known_file) files;
static MT_HASH_MAP(known_site) sites;
static mt_text_pool *texts;

/* Under the lock. Resolving asks the file system about each folder, so a file's is kept. */
static const char *path_of(const mt_code_file *file)
{
    static char path[PATH_MAX];
    if (!*file->name)
        return "";
    MT_EACH (known, &files)
        if (!strcmp(known->name, file->name) && !strcmp(known->build_id, file->build_id))
            return known->path;
    mt_directory_resolve(file->name, path);
    known_file found = {mt_pool_copy(&texts, file->name, SIZE_MAX),
                        mt_pool_copy(&texts, file->build_id, SIZE_MAX),
                        mt_pool_copy(&texts, path, SIZE_MAX)};
    known_file *kept = found.name && found.build_id && found.path ? mt_array_push(&files) : NULL;
    if (kept)
        *kept = found;
    return kept ? kept->path : "";
}

/* The site's entry, or the free one where it belongs. */
static mt_site_entry *probe(const char *function, const void *address, bool *found)
{
    mt_site_entry *vacated = NULL;
    for (size_t place = (size_t)(mt_site_entry_for(address) - mt_site_cache);; place++) {
        mt_site_entry *entry = &mt_site_cache[place % PLACES];
        const void *held = atomic_load_explicit(&entry->address, memory_order_acquire);
        *found = held == address && entry->function == function;
        if (*found)
            return entry;
        if (!held)
            return vacated ? vacated : entry;
        if (held == &forgotten && !vacated)
            vacated = entry;
    }
}

static uint32_t id_of(const char *function, const mt_code_file *file, uintptr_t offset)
{
    const char *path = path_of(file);
    size_t known_before = sites.count;
    known_site *known = mt_hash_at(&sites, {function, path, offset});
    if (known && sites.count == known_before)
        return known->site;
    uint32_t site = site_count++;
    if (known)
        known->site = site;
    mt_define(MT_CHUNK_SITE, &(mt_definition){site, 0, {(int64_t)offset}},
              (const char *[]){function, path, file->build_id, NULL});
    return site;
}

static bool is_full(void)
{
    return site_count >= MOST_SITES || used_places >= MOST_SITES;
}

static mt_site add_site(const char *function, const void *address)
{
    mt_section_enter();
    mt_code_file file = {.name = ""};
    /* Outside our lock: it takes the dynamic linker's. */
    bool in_file = address != function && mt_code_file_at(address, &file);
    pthread_mutex_lock(&lock);
    bool found;
    mt_site_entry *entry = probe(function, address, &found);
    if (!found) {
        used_places += !entry->address;
        entry->function = function;
        entry->site =
            mt_site_of(id_of(function, &file, in_file ? (uintptr_t)address - file.base : 0));
        atomic_store_explicit(&entry->address, address, memory_order_release);
    }
    pthread_mutex_unlock(&lock);
    if (address == function && is_full())
        mt_note("past %d call sites, calls are counted by function alone", MOST_SITES);
    mt_section_leave(mt_own_call);
    return entry->site;
}

/* The function's name stands for an address that is unknown, or one too many. */
mt_site mt_site_find(const char *function, const void *address)
{
    bool found = false;
    const mt_site_entry *entry = address ? probe(function, address, &found) : NULL;
    if (!found && (!address || is_full())) {
        address = function;
        entry = probe(function, address, &found);
    }
    return found ? entry->site : add_site(function, address);
}

static bool is_in_any(const mt_code_ranges *ranges, const void *address)
{
    MT_EACH (range, ranges)
        if ((uintptr_t)address >= range->start && (uintptr_t)address < range->end)
            return true;
    return false;
}

void mt_sites_forget_unloaded(void)
{
    if (mt_state != MT_STATE_RECORDING || mt_section_is_open())
        return;
    mt_section_enter();
    mt_code_ranges loaded = {0};
    if (mt_code_files_unloaded(&loaded)) {
        pthread_mutex_lock(&lock);
        for (mt_site_entry *entry = mt_site_cache; entry < mt_site_cache + PLACES; entry++) {
            const void *address = entry->address;
            if (address && address != entry->function && !is_in_any(&loaded, address))
                entry->address = &forgotten;
        }
        pthread_mutex_unlock(&lock);
    }
    free(loaded.rows);
    mt_section_leave(mt_own_call && !mt_own_call->frame ? mt_own_call : NULL);
}
