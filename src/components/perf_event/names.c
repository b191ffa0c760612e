#include "components/perf_event/names.h"

#include <ctype.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/hash_map.h"
#include "components/perf_event/pmus.h"
#include "components/process.h"

enum { NAME_SIZE = 1024 };

typedef struct {
    mt_counter counter;
    mt_perf_encoding encoding;
    char texts[]; /* the name, then the description */
} entry;

typedef struct {
    const char *key;
    entry *entry;
} named_entry;

/* Under mt_process_lock, as is every call of libpfm4. */
static MT_HASH_MAP(named_entry) entries;
static MT_ARRAY(const mt_counter *) listed;
static bool is_listed;

/* Before every use: an application's own PAPI shares libpfm4 with us, and may have ended it. */
static mt_status start_libpfm(void)
{
    int result = pfm_initialize();
    if (result != PFM_SUCCESS)
        return mt_fail(MT_ERR_UNAVAILABLE, "libpfm4 does not start: %s", pfm_strerror(result));
    return MT_OK;
}

mt_status mt_perf_probe(void)
{
    mt_process_lock();
    mt_status status = start_libpfm();
    mt_process_unlock();
    return status;
}

static bool get_pmu(int pmu, pfm_pmu_info_t *info)
{
    *info = (pfm_pmu_info_t){.size = sizeof *info};
    return pfm_get_pmu_info((pfm_pmu_t)pmu, info) == PFM_SUCCESS && info->is_present;
}

static bool get_event(int index, pfm_event_info_t *info)
{
    *info = (pfm_event_info_t){.size = sizeof *info};
    return pfm_get_event_info(index, PFM_OS_PERF_EVENT_EXT, info) == PFM_SUCCESS;
}

static int encode_for(const char *name, int privilege, struct perf_event_attr *attr, int *cpu)
{
    *attr = (struct perf_event_attr){0};
    pfm_perf_encode_arg_t argument = {.attr = attr, .size = sizeof argument, .cpu = MT_EVERY_CPU};
    int result = pfm_get_os_event_encoding(name, privilege, PFM_OS_PERF_EVENT_EXT, &argument);
    *cpu = argument.cpu;
    return result;
}

static mt_perf_kind kind_of(uint32_t type, const pfm_pmu_info_t *pmu)
{
    if (type == PERF_TYPE_SOFTWARE || type == PERF_TYPE_TRACEPOINT)
        return MT_PERF_SOFTWARE;
    if (type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE)
        return MT_PERF_GENERIC;
    if (pmu->type == PFM_PMU_TYPE_UNCORE)
        return MT_PERF_OTHER;
    return MT_PERF_CORE;
}

static void encode(const char *name, const pfm_pmu_info_t *pmu, mt_perf_encoding *encoding)
{
    struct perf_event_attr *attr = &encoding->attr, in_kernel;
    int result = encode_for(name, PFM_PLM3, attr, &encoding->cpu);
    if (result == PFM_SUCCESS)
        result = encode_for(name, PFM_PLM0, &in_kernel, &encoding->cpu);
    if (result != PFM_SUCCESS) {
        encoding->flaw = pfm_strerror(result);
        return;
    }
    encoding->kind = kind_of(attr->type, pmu);
    encoding->has_own_domain = attr->exclude_user == in_kernel.exclude_user &&
                               attr->exclude_kernel == in_kernel.exclude_kernel;
}

static const char *unit_of(const mt_perf_encoding *encoding, const pfm_pmu_info_t *pmu)
{
    const struct perf_event_attr *attr = &encoding->attr;
    if (strstr(pmu->name, "rapl"))
        return "2^-32 J";
    bool is_clock =
        attr->config == PERF_COUNT_SW_TASK_CLOCK || attr->config == PERF_COUNT_SW_CPU_CLOCK;
    return attr->type == PERF_TYPE_SOFTWARE && is_clock ? "ns" : "";
}

static bool is_nodes(const mt_perf_encoding *encoding, const pfm_pmu_info_t *pmu)
{
    const mt_perf_pmu *shown = encoding->flaw ? NULL : mt_perf_pmu_of_type(encoding->attr.type);
    return pmu->type == PFM_PMU_TYPE_UNCORE || (shown && shown->node_cpus.count);
}

static entry *entry_named(const char *name)
{
    const named_entry *row = mt_hash_find(&entries, name);
    return row ? row->entry : NULL;
}

/* The entry of a name in its documented spelling, made if need be. NULL if memory is short. */
static entry *intern(const mt_component *owner, const char *name, const pfm_event_info_t *event,
                     const pfm_pmu_info_t *pmu)
{
    entry *found = entry_named(name);
    const char *description = event->desc ? event->desc : "";
    size_t name_size = strlen(name) + 1, description_size = strlen(description) + 1;
    if (found || !(found = calloc(1, sizeof *found + name_size + description_size)))
        return found;

    found->encoding.pfm_index = event->idx;
    encode(name, pmu, &found->encoding);
    found->counter = (mt_counter){
        .component = owner,
        .name = memcpy(found->texts, name, name_size),
        .description = memcpy(found->texts + name_size, description, description_size),
        .unit = unit_of(&found->encoding, pmu),
        .scale = 1,
        .bits = 64,
        .flags = is_nodes(&found->encoding, pmu) ? MT_COUNTER_NODE : 0,
        .data = &found->encoding,
    };
    named_entry *row = mt_hash_at(&entries, found->texts);
    if (row)
        return row->entry = found;
    free(found);
    return NULL;
}

static bool get_qualifier(int event_index, size_t index, pfm_event_attr_info_t *info)
{
    *info = (pfm_event_attr_info_t){.size = sizeof *info};
    return pfm_get_event_attr_info(event_index, (int)index, PFM_OS_PERF_EVENT_EXT, info) ==
           PFM_SUCCESS;
}

static void respell_word(char *word, size_t length, const char *known)
{
    if (strlen(known) == length && strncasecmp(word, known, length) == 0)
        memcpy(word, known, length);
}

/* "inst_retired.any_p:U" becomes "skx::INST_RETIRED:ANY_P:u". */
static void spell(const char *typed, const pfm_event_info_t *event, const pfm_pmu_info_t *pmu,
                  char name[NAME_SIZE])
{
    const char *bare = strstr(typed, "::");
    snprintf(name, NAME_SIZE, "%s::%s", pmu->name, bare ? bare + 2 : typed);
    char *word = name + strlen(pmu->name) + 2;
    size_t length = strcspn(word, ":.");
    /* libpfm4 answers with the event that an alias stands for; aliases are in capitals. */
    bool is_raw = event->pmu == PFM_PMU_PERF_EVENT_RAW;
    for (size_t i = 0; i < length; i++)
        word[i] = (char)(is_raw ? tolower : toupper)((unsigned char)word[i]);
    respell_word(word, length, event->name);

    while (*(word += strcspn(word, ":."))) {
        *word++ = ':';
        pfm_event_attr_info_t qualifier;
        for (size_t i = 0; get_qualifier(event->idx, i, &qualifier); i++)
            respell_word(word, strcspn(word, ":.="), qualifier.name);
    }
}

/* Without the qualifiers, since pfm_find_event does not know those that perf_event adds. */
static int find_index(const char *typed)
{
    const char *bare = strstr(typed, "::");
    bare = bare ? bare + 2 : typed;
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)(bare + strcspn(bare, ":.") - typed), typed);
    return pfm_find_event(name);
}

/* A bare name that lacks a unit mask is an event all the same, so that its masks can be listed. */
static mt_status check_qualifiers(const char *typed)
{
    struct perf_event_attr attr;
    int cpu, result = encode_for(typed, PFM_PLM3, &attr, &cpu);
    if (result == PFM_SUCCESS || result == PFM_ERR_UMASK || result == PFM_ERR_NOTSUPP ||
        result == PFM_ERR_NOTFOUND)
        return MT_OK;
    return mt_fail(MT_ERR_INVALID, "'%s' has a wrong unit mask or modifier: %s", typed,
                   pfm_strerror(result));
}

static mt_status find_locked(const mt_component *owner, const char *typed,
                             const mt_counter **counter)
{
    entry *found = entry_named(typed);
    if (!found) {
        MT_TRY(start_libpfm());
        int index = find_index(typed);
        pfm_event_info_t event;
        pfm_pmu_info_t pmu;
        if (index < 0 || !get_event(index, &event) || !get_pmu(event.pmu, &pmu))
            return mt_fail(MT_ERR_NOT_FOUND, "unknown event '%s'", typed);
        MT_TRY(check_qualifiers(typed));
        char name[NAME_SIZE];
        spell(typed, &event, &pmu, name);
        if (!(found = intern(owner, name, &event, &pmu)))
            return mt_fail_memory();
    }
    *counter = &found->counter;
    return MT_OK;
}

mt_status mt_perf_find(const mt_component *owner, const char *name, const mt_counter **counter)
{
    static const char prefix[] = "perf_event:::";
    if (strncasecmp(name, prefix, strlen(prefix)) == 0)
        name += strlen(prefix);
    mt_process_lock();
    mt_status status = find_locked(owner, name, counter);
    mt_process_unlock();
    return status;
}

static void list_pmu(const mt_component *owner, const pfm_pmu_info_t *pmu)
{
    pfm_event_info_t event;
    for (int index = pmu->first_event; index >= 0; index = pfm_get_event_next(index)) {
        if (!get_event(index, &event))
            continue;
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s::%s", pmu->name, event.name);
        const entry *found = intern(owner, name, &event, pmu);
        const mt_counter **row = found ? mt_array_push(&listed) : NULL;
        if (row)
            *row = &found->counter;
    }
}

const mt_counter *mt_perf_list(const mt_component *owner, size_t index)
{
    mt_process_lock();
    if (!is_listed && start_libpfm() == MT_OK) {
        pfm_pmu_info_t pmu;
        for (int i = PFM_PMU_NONE; i < PFM_PMU_MAX; i++)
            if (get_pmu(i, &pmu))
                list_pmu(owner, &pmu);
        is_listed = true;
    }
    const mt_counter *counter = index < listed.count ? listed.rows[index] : NULL;
    mt_process_unlock();
    return counter;
}

bool mt_perf_family_at(size_t index, mt_perf_family *family)
{
    pfm_pmu_info_t pmu;
    bool found = false;
    mt_process_lock();
    if (start_libpfm() == MT_OK)
        for (int i = PFM_PMU_NONE; i < PFM_PMU_MAX && !found; i++)
            found = get_pmu(i, &pmu) && index-- == 0;
    mt_process_unlock();
    if (found)
        *family = (mt_perf_family){pmu.name, pmu.type == PFM_PMU_TYPE_CORE,
                                   pmu.num_cntrs > 0 ? pmu.num_cntrs : 0,
                                   pmu.num_fixed_cntrs > 0 ? pmu.num_fixed_cntrs : 0};
    return found;
}

bool mt_perf_qualifier_at(const mt_counter *counter, size_t index, mt_perf_qualifier *qualifier)
{
    pfm_event_attr_info_t info;
    mt_process_lock();
    const entry *own = entry_named(counter->name);
    bool found =
        own && start_libpfm() == MT_OK && get_qualifier(own->encoding.pfm_index, index, &info);
    mt_process_unlock();
    if (found)
        *qualifier = (mt_perf_qualifier){info.name, info.desc, info.type == PFM_ATTR_UMASK};
    return found;
}
