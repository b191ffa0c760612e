#include "runtime/calls/sites.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash_map.h"
#include "base/pool.h"
#include "base/rows.h"
#include "runtime/calls/code_files.h"
#include "runtime/run/directory.h"
#include "runtime/section.h"
#include "runtime/spool/define.h"
#include "runtime/state.h"
#include "runtime/unwind/unwind.h"
#include "trace/script_site.h"

enum {
    PLACES = 1 << MT_SITE_CACHE_BITS,
    MOST_SITES = PLACES / 4 * 3, /* the rest is for one site per function */
};

#define NO_SITE UINT64_MAX

typedef struct {
    const char *name, *build_id, *path;
} known_file;

/* So that a plug-in which is loaded again, at any address, keeps its sites. */
typedef struct {
    struct {
        const char *function, *path, *script_function;
        uintptr_t offset;
    } key;
    uint32_t site;
} known_site;

typedef struct {
    struct {
        const char *function;
        const void *address;
        mt_script_position position; /* zero while no script runs */
    } key;
    uint32_t site;
} known_instruction;

/* Open addressing. An entry's address is written last, so readers need no lock. It changes again
 * only once no code is at that address. */
mt_site_entry mt_site_cache[PLACES];
static const char forgotten;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint site_count, used_places;
static MT_ARRAY(known_file) files;
static MT_HASH_MAP(known_site) sites;
static MT_HASH_MAP(known_instruction) instructions;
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

static uint32_t id_of(known_site place, const char *build_id)
{
    size_t known_before = sites.count;
    known_site *known = mt_hash_at(&sites, place.key);
    if (known && sites.count == known_before)
        return known->site;
    uint32_t site = site_count++;
    if (known)
        known->site = site;
    mt_define(MT_CHUNK_SITE, &(mt_definition){site, 0, {(int64_t)place.key.offset}},
              (const char *[]){place.key.function, place.key.path, build_id, NULL});
    if (mt_own_call) {
        mt_own_call->is_first_at_site = true;
        mt_own_call->end_due = 0;
    }
    return site;
}

static uint32_t native_id(const char *function, const mt_code_file *file, const void *address)
{
    uintptr_t offset = *file->name ? (uintptr_t)address - file->base : 0;
    return id_of((known_site){{function, path_of(file), NULL, offset}, 0}, file->build_id);
}

static known_site script_place(const char *function, const mt_frame *line)
{
    return (known_site){{function, line->module->path, line->name, line->offset}, 0};
}

static uint32_t script_id(const char *function, const mt_frame *line)
{
    char caller[256];
    snprintf(caller, sizeof caller, MT_SCRIPT_SITE_MARK "%s", line->name);
    return id_of(script_place(function, line), caller);
}

static bool is_full(void)
{
    return site_count >= MOST_SITES || used_places >= MOST_SITES;
}

/* An address in a binding stands for many lines of a script. Its entry has the function's name from
 * the second letter on, which the fast path does not take. */
static const char *in_binding(const char *function)
{
    return function + 1;
}

static bool is_in_binding(const mt_site_entry *entry)
{
    return entry->site.whole == NO_SITE;
}

static bool is_binding(const mt_code_file *file)
{
    return mt_unwind_has_scripts() &&
           (strstr(file->name, "/mpi4py/") || strstr(file->name, "libffi"));
}

static const mt_site_entry *add_site(const char *function, const void *address)
{
    mt_section_enter();
    mt_code_file file = {.name = ""};
    /* Outside our lock: it takes the dynamic linker's. */
    bool binds = address != function && mt_code_file_at(address, &file) && is_binding(&file);
    pthread_mutex_lock(&lock);
    bool found;
    mt_site_entry *entry = probe(binds ? in_binding(function) : function, address, &found);
    if (!found) {
        used_places += !entry->address;
        entry->function = binds ? in_binding(function) : function;
        entry->site =
            binds ? (mt_site){.whole = NO_SITE} : mt_site_of(native_id(function, &file, address));
        atomic_store_explicit(&entry->address, address, memory_order_release);
    }
    pthread_mutex_unlock(&lock);
    if (address == function && is_full())
        mt_note("past %d call sites, calls are counted by function alone", MOST_SITES);
    mt_section_leave(mt_own_call);
    return entry;
}

/* The function's name stands for an address that is unknown, or one too many. */
static mt_site site_of_function(const char *function)
{
    bool found;
    const mt_site_entry *entry = probe(function, function, &found);
    return (found ? entry : add_site(function, function))->site;
}

static mt_site add_instruction(known_instruction added)
{
    const char *function = added.key.function;
    mt_section_enter();
    mt_frame line;
    mt_code_file file = {.name = ""};
    bool in_script = mt_unwind_script_line(&added.key.position, &line);
    if (!in_script)
        mt_code_file_at(added.key.address, &file);
    pthread_mutex_lock(&lock);
    added.site =
        in_script ? script_id(function, &line) : native_id(function, &file, added.key.address);
    if (instructions.count == MOST_SITES)
        mt_hash_free(&instructions);
    known_instruction *known = mt_hash_at(&instructions, added.key);
    if (known)
        *known = added;
    pthread_mutex_unlock(&lock);
    mt_section_leave(mt_own_call);
    return mt_site_of(added.site);
}

static mt_site site_in_script(const char *function, const void *address)
{
    known_instruction wanted = {.key = {.function = function, .address = address}};
    mt_python_position(&wanted.key.position);
    pthread_mutex_lock(&lock);
    const known_instruction *known = mt_hash_find(&instructions, wanted.key);
    wanted.site = known ? known->site : 0;
    pthread_mutex_unlock(&lock);
    if (known)
        return mt_site_of(wanted.site);
    return is_full() ? site_of_function(function) : add_instruction(wanted);
}

mt_site mt_site_find(const char *function, const void *address)
{
    bool found = false;
    const mt_site_entry *entry = address ? probe(function, address, &found) : NULL;
    if (!found && address)
        entry = probe(in_binding(function), address, &found);
    if (!found && (!address || is_full()))
        return site_of_function(function);
    if (!found)
        entry = add_site(function, address);
    return is_in_binding(entry) ? site_in_script(function, address) : entry->site;
}

static int32_t id_at_line(const mt_site_entry *entry, const mt_frame *line)
{
    pthread_mutex_lock(&lock);
    const known_site *known = mt_hash_find(&sites, script_place(entry->function - 1, line).key);
    int32_t site = known ? (int32_t)known->site : -1;
    pthread_mutex_unlock(&lock);
    return site;
}

static bool reads_clock(const mt_site_entry *entry)
{
    return !strncmp(entry->function - is_in_binding(entry), "MPI_Wti", strlen("MPI_Wti"));
}

bool mt_site_at(uintptr_t address, const mt_frame *script, mt_found_site *site)
{
    size_t entries = 0, sites_found = 0, clocks = 0;
    for (size_t place = (size_t)(mt_site_entry_for((void *)address) - mt_site_cache);; place++) {
        const mt_site_entry *entry = &mt_site_cache[place % PLACES];
        const void *held = atomic_load_explicit(&entry->address, memory_order_acquire);
        if (!held)
            break;
        if ((uintptr_t)held != address)
            continue;
        entries++;
        clocks += reads_clock(entry);
        site->is_scripts = script && is_in_binding(entry);
        int32_t id = site->is_scripts       ? id_at_line(entry, script)
                     : is_in_binding(entry) ? -1
                                            : (int32_t)entry->site.id;
        if (id >= 0) {
            sites_found++;
            site->id = id;
            site->reads_clock = reads_clock(entry);
        }
    }
    if (sites_found != 1) {
        site->id = -1;
        site->reads_clock = clocks == entries;
    }
    return entries;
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
