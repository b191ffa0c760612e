/* It reads through libsde's interface for tools, in the copy that the program has loaded. A value
 * may be a difference, a level, the bits of a double or a pointer, and only its library knows
 * which, so libsde takes the differences and the value is passed on untouched. */
#include "components/sde/sde.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hash_map.h"
#include "components/process.h"

#define PREFIX "sde:::"

typedef struct {
    mt_counter counter;
    uint32_t id;
    char texts[]; /* the name, then the description */
} entry;

typedef struct {
    const char *key;
    entry *entry;
} named_entry;

typedef struct {
    bool is_enabled;
    size_t count;
    const entry *entries[];
} sde_group;

/* Under mt_process_lock until they are found; then fixed. */
static struct {
    int (*read)(uint32_t id, long long *value);
    int (*write)(uint32_t id, long long value);
    int (*reset)(uint32_t id);
    int (*id_of)(const char *name, uint32_t *id);
    char *(*name)(int id);
    char *(*description)(int id);
    int (*id_count)(void);
} libsde;

static MT_HASH_MAP(named_entry) entries; /* under mt_process_lock */

static bool bind_functions(void *library)
{
    static const struct {
        const char *name;
        void *slot;
    } functions[] = {
        {"sde_ti_read_counter", &libsde.read},
        {"sde_ti_write_counter", &libsde.write},
        {"sde_ti_reset_counter", &libsde.reset},
        {"sde_ti_name_to_code", &libsde.id_of},
        {"sde_ti_get_event_name", &libsde.name},
        {"sde_ti_get_event_description", &libsde.description},
        {"sde_ti_get_num_reg_events", &libsde.id_count},
    };
    for (size_t i = 0; i < MT_COUNT(functions); i++) {
        void *function = dlsym(library, functions[i].name);
        if (!function)
            return false;
        memcpy(functions[i].slot, &function, sizeof function);
    }
    return true;
}

/* Anew each time until it is found: a plug-in may bring it later, and keep it to itself. */
static mt_status probe(void)
{
    mt_process_lock();
    if (!libsde.id_count) {
        void *library = dlopen("libsde.so.1", RTLD_NOW | RTLD_NOLOAD);
        bind_functions(library ? library : RTLD_DEFAULT);
    }
    bool is_found = libsde.id_count;
    mt_process_unlock();
    return is_found ? MT_OK : mt_fail(MT_ERR_UNAVAILABLE, "no library of this program uses libsde");
}

/* Under mt_process_lock. By name, since a counter that is registered again gets a new number. */
static const mt_counter *intern(uint32_t id, const char *bare_name)
{
    named_entry *row = mt_hash_find(&entries, bare_name);
    if (!row) {
        const char *description = libsde.description((int)id) ?: "A library's own counter";
        size_t name_size = strlen(PREFIX) + strlen(bare_name) + 1;
        entry *made = malloc(sizeof *made + name_size + strlen(description) + 1);
        if (!made)
            return NULL;
        snprintf(made->texts, name_size, PREFIX "%s", bare_name);
        made->counter = (mt_counter){.component = &mt_sde_component,
                                     .name = made->texts,
                                     .description = strcpy(made->texts + name_size, description),
                                     .unit = "",
                                     .scale = 1,
                                     .bits = 64,
                                     .data = made};
        if (!(row = mt_hash_at(&entries, made->texts + strlen(PREFIX)))) {
            free(made);
            return NULL;
        }
        row->entry = made;
    }
    row->entry->id = id;
    return &row->entry->counter;
}

static const mt_counter *list(size_t index)
{
    if (probe() != MT_OK)
        return NULL;
    const mt_counter *counter = NULL;
    mt_process_lock();
    for (int id = 0; id < libsde.id_count(); id++) {
        const char *name = libsde.name(id); /* NULL once it is unregistered */
        if (name && index-- == 0) {
            counter = intern((uint32_t)id, name);
            break;
        }
    }
    mt_process_unlock();
    return counter;
}

/* libsde takes any "LIBRARY::COUNTER" on trust, as the library may not have started yet. */
static mt_status find(const char *name, const mt_counter **counter)
{
    MT_TRY(probe());
    for (size_t i = 0; (*counter = list(i)); i++)
        if (!strcmp((*counter)->name + strlen(PREFIX), name + strnlen(name, strlen(PREFIX))))
            return MT_OK;
    for (size_t i = 0; (*counter = list(i)); i++)
        if (!strcasecmp((*counter)->name, name))
            return MT_OK;
    uint32_t id;
    if (strncasecmp(name, PREFIX, strlen(PREFIX)) != 0 || libsde.id_of(name + strlen(PREFIX), &id))
        return mt_fail(MT_ERR_NOT_FOUND, "no library has registered it");
    mt_process_lock();
    *counter = intern(id, name + strlen(PREFIX));
    mt_process_unlock();
    return *counter ? MT_OK : mt_fail_memory();
}

uint32_t mt_sde_id(const mt_counter *counter)
{
    return ((const entry *)counter->data)->id;
}

static mt_status open_group(const mt_counter *const *counters, size_t count,
                            const mt_group_options *options, void **opened)
{
    if (!options->is_programs_own)
        return mt_fail(MT_ERR_UNAVAILABLE, "libsde does not tell whether a value is a count, so "
                                           "only the program can read it, through PAPI");
    sde_group *group = calloc(1, sizeof *group + count * sizeof(const entry *));
    if (!group)
        return mt_fail_memory();
    group->count = count;
    for (size_t i = 0; i < count; i++)
        group->entries[i] = counters[i]->data;
    *opened = group;
    return MT_OK;
}

static mt_status enable(void *opened, bool on)
{
    ((sde_group *)opened)->is_enabled = on;
    return MT_OK;
}

static mt_status check(int result, const char *verb, const entry *counted)
{
    if (result == 0)
        return MT_OK;
    return mt_fail(MT_ERR_INVALID, "libsde refuses to %s %s", verb, counted->counter.name);
}

static mt_status read_group(void *opened, uint64_t *values)
{
    const sde_group *group = opened;
    for (size_t i = 0; i < group->count; i++) {
        long long value = 0;
        MT_TRY(check(libsde.read(group->entries[i]->id, &value), "read", group->entries[i]));
        values[i] = (uint64_t)value;
    }
    return MT_OK;
}

/* Not read at a start: reading a recorder allocates a copy of it, for the reader to free. */
static mt_status zero(void *opened, uint64_t *values)
{
    const sde_group *group = opened;
    if (group->is_enabled)
        MT_TRY(read_group(opened, values));
    for (size_t i = 0; i < group->count; i++)
        MT_TRY(check(libsde.reset(group->entries[i]->id), "reset", group->entries[i]));
    return MT_OK;
}

static mt_status write_counter(void *opened, size_t index, uint64_t value)
{
    const entry *written = ((const sde_group *)opened)->entries[index];
    return check(libsde.write(written->id, (long long)value), "write", written);
}

const mt_component mt_sde_component = {
    .name = "sde",
    .description = "Software-defined events: counters of the program's libraries, through libsde",
    .is_local = true,
    .probe = probe,
    .list = list,
    .find = find,
    .open = open_group,
    .enable = enable,
    .read = read_group,
    .close = free,
    .zero = zero,
    .write = write_counter,
};
