/* Gives each call site its id, and defines it by the file and offset that hold it. */
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/pool.h"
#include "runtime/run/directory.h"
#include "runtime/section.h"
#include "runtime/spool/define.h"

enum {
    PLACES = 1 << MT_SITE_CACHE_BITS,
    MOST_ADDRESSES = PLACES / 4 * 3, /* the rest is for one site per function */
    LONGEST_BUILD_ID = 64,
};

typedef struct {
    uintptr_t address, offset;
    char name[PATH_MAX], build_id[2 * LONGEST_BUILD_ID + 1];
} module_search;

typedef struct {
    const char *name, *build_id, *path;
} known_module;

/* Open addressing. An entry is written once, its address last, so readers need no lock. */
mt_site_entry mt_site_cache[PLACES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint site_count;
static MT_ARRAY(known_module) modules;
static mt_text_pool *texts;

static void read_build_id(const uint8_t *notes, const ElfW(Phdr) * segment, char *text)
{
    size_t align = segment->p_align == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t value = (at + sizeof *note + note->n_namesz + align) & ~align;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && !memcmp(note + 1, "GNU", 4))
            for (size_t i = 0; i / 2 < note->n_descsz && i / 2 < LONGEST_BUILD_ID; i++)
                text[i] = "0123456789abcdef"[notes[value + i / 2] >> (i % 2 ? 0 : 4) & 0xf];
        at = (value + note->n_descsz + align) & ~align;
    }
}

static int search_module(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    module_search *search = data;
    const ElfW(Phdr) *segments = module->dlpi_phdr, *end = segments + module->dlpi_phnum;
    uintptr_t offset = search->address - module->dlpi_addr;
    bool inside = false;
    for (const ElfW(Phdr) *segment = segments; segment < end; segment++)
        inside |= segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz;
    if (!inside)
        return 0;
    search->offset = offset;
    strncat(search->name, *module->dlpi_name ? module->dlpi_name : "/proc/self/exe", PATH_MAX - 1);
    for (const ElfW(Phdr) *segment = segments; segment < end; segment++)
        if (segment->p_type == PT_NOTE)
            read_build_id((const uint8_t *)(module->dlpi_addr + segment->p_vaddr), segment,
                          search->build_id);
    return 1;
}

/* Under the lock. Resolving asks the file system about each folder, so a module's is kept. */
static const char *path_of(const module_search *search)
{
    static char path[PATH_MAX];
    if (!*search->name)
        return "";
    for (size_t i = 0; i < modules.count; i++) {
        const known_module *known = &modules.rows[i];
        if (!strcmp(known->name, search->name) && !strcmp(known->build_id, search->build_id))
            return known->path;
    }
    mt_directory_resolve(search->name, path);
    known_module found = {mt_pool_copy(&texts, search->name, SIZE_MAX),
                          mt_pool_copy(&texts, search->build_id, SIZE_MAX),
                          mt_pool_copy(&texts, path, SIZE_MAX)};
    known_module *kept =
        found.name && found.build_id && found.path ? mt_array_push(&modules) : NULL;
    if (kept)
        *kept = found;
    return path;
}

/* The site's entry, or the free one where it belongs. */
static mt_site_entry *probe(const char *function, const void *address, bool *found)
{
    for (size_t place = (size_t)(mt_site_entry_for(address) - mt_site_cache);; place++) {
        mt_site_entry *entry = &mt_site_cache[place % PLACES];
        const void *held = atomic_load_explicit(&entry->address, memory_order_acquire);
        *found = held == address && entry->function == function;
        if (*found || !held)
            return entry;
    }
}

static uint32_t add_site(const char *function, const void *address)
{
    mt_section_enter();
    module_search *search = calloc(1, sizeof *search);
    if (search && address != function) {
        search->address = (uintptr_t)address;
        dl_iterate_phdr(search_module, search); /* outside our lock: it takes the loader's */
    }
    pthread_mutex_lock(&lock);
    bool found;
    mt_site_entry *entry = probe(function, address, &found);
    if (!found) {
        entry->function = function;
        entry->site = site_count++;
        mt_define(MT_CHUNK_SITE,
                  &(mt_definition){entry->site, 0, {search ? (int64_t)search->offset : 0}},
                  (const char *[]){function, search ? path_of(search) : "",
                                   search ? search->build_id : "", NULL});
        atomic_store_explicit(&entry->address, address, memory_order_release);
    }
    pthread_mutex_unlock(&lock);
    free(search);
    if (address == function && site_count > MOST_ADDRESSES)
        mt_note("past %d call sites, calls are counted by function alone", MOST_ADDRESSES);
    mt_section_leave(mt_own_call);
    return entry->site;
}

/* The function's name stands for an address that is unknown, or one too many. */
uint32_t mt_site_find(const char *function, const void *address)
{
    bool found = false;
    const mt_site_entry *entry = address ? probe(function, address, &found) : NULL;
    if (!found && (!address || site_count >= MOST_ADDRESSES)) {
        address = function;
        entry = probe(function, address, &found);
    }
    return found ? entry->site : add_site(function, address);
}
