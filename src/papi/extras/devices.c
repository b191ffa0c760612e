/* PAPI's device queries. The node's CPUs are one device; GPUs are kinds with no device. */
#include <limits.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "papi/extras/kernel_files.h"

#define NODE "/sys/devices/system/node/node%d/"

/* A handle points to the kind's entry. */
static const char *kind_names[PAPI_DEV_TYPE_ID__MAX_NUM] = {"CPU", "NVIDIA", "AMD/ATI"};

static int kind_of(const void *handle)
{
    for (int kind = 0; kind < PAPI_DEV_TYPE_ID__MAX_NUM; kind++)
        if (handle == &kind_names[kind])
            return kind;
    return -1;
}

int PAPI_enum_dev_type(int kinds, void **kind)
{
    static _Thread_local int next;
    if (!kind)
        return PAPI_EINVAL;
    if (kinds == PAPI_DEV_TYPE_ENUM__FIRST) {
        next = PAPI_DEV_TYPE_ID__CPU;
        *kind = &kind_names[next];
        return PAPI_OK;
    }
    for (; next < PAPI_DEV_TYPE_ID__MAX_NUM; next++)
        if (kinds & 1 << next) {
            *kind = &kind_names[next++];
            return PAPI_OK;
        }
    next = 0;
    return PAPI_EINVAL;
}

static int give_number(void *value, int number)
{
    *(int *)value = number;
    return PAPI_OK;
}

static int give_text(void *value, const char *text)
{
    *(const char **)value = text;
    return PAPI_OK;
}

int PAPI_get_dev_type_attr(void *kind, PAPI_dev_type_attr_e attribute, void *value)
{
    int id = kind_of(kind);
    if (id < 0 || !value)
        return PAPI_EINVAL;
    bool is_cpu = id == PAPI_DEV_TYPE_ID__CPU;
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    switch (attribute) {
    case PAPI_DEV_TYPE_ATTR__INT_PAPI_ID:
        return give_number(value, id);
    case PAPI_DEV_TYPE_ATTR__INT_VENDOR_ID:
        return give_number(value, is_cpu ? hardware->vendor : PAPI_VENDOR_UNKNOWN);
    case PAPI_DEV_TYPE_ATTR__INT_COUNT:
        return give_number(value, is_cpu);
    case PAPI_DEV_TYPE_ATTR__CHAR_NAME:
        return give_text(value, is_cpu ? hardware->vendor_string : kind_names[id]);
    case PAPI_DEV_TYPE_ATTR__CHAR_STATUS:
        return give_text(value, is_cpu ? "Device Initialized" : "mpitally does not look for GPUs");
    }
    return PAPI_ENOSUPP;
}

/* The cache attributes are four runs (size, line size, lines, ways) of the same four caches. */
static int give_cache_attribute(void *value, int offset)
{
    static const struct {
        int level, type;
    } caches[] = {{0, PAPI_MH_TYPE_INST},
                  {0, PAPI_MH_TYPE_DATA},
                  {1, PAPI_MH_TYPE_UNIFIED},
                  {2, PAPI_MH_TYPE_UNIFIED}};

    const PAPI_mh_level_t *level =
        &PAPI_get_hardware_info()->mem_hierarchy.level[caches[offset % 4].level];
    for (const PAPI_mh_cache_info_t *cache = level->cache;
         cache < level->cache + PAPI_MH_MAX_LEVELS; cache++) {
        const int values[] = {cache->size, cache->line_size, cache->num_lines,
                              cache->associativity};
        if (PAPI_MH_CACHE_TYPE(cache->type) == caches[offset % 4].type)
            return give_number(value, values[offset / 4]);
    }
    return PAPI_ENOSUPP;
}

static int give_node_mebibytes(void *value, int node)
{
    char meminfo[MT_KERNEL_TEXT_SIZE];
    if (!mt_kernel_text(meminfo, NODE "meminfo", node))
        return PAPI_EINVAL;
    return give_number(value,
                       (int)(strtoll(mt_kernel_field(meminfo, "MemTotal"), NULL, 10) / 1024));
}

static int give_node_of_cpu(void *value, int cpu)
{
    for (int node = 0; node < PAPI_get_hardware_info()->nnodes; node++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, NODE "cpu%d", node, cpu);
        if (access(path, F_OK) == 0)
            return give_number(value, node);
    }
    return PAPI_EINVAL;
}

int PAPI_get_dev_attr(void *kind, int device, PAPI_dev_attr_e attribute, void *value)
{
    if (kind_of(kind) < 0 || device < 0 || !value)
        return PAPI_EINVAL;
    if (kind_of(kind) != PAPI_DEV_TYPE_ID__CPU)
        return PAPI_ENOSUPP;
    if (attribute >= PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE &&
        attribute <= PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_ASSOC)
        return give_cache_attribute(value, (int)attribute - PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE);

    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    switch (attribute) {
    case PAPI_DEV_ATTR__CPU_CHAR_NAME:
        return give_text(value, hardware->model_string);
    case PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT:
        return give_number(value, hardware->sockets);
    case PAPI_DEV_ATTR__CPU_UINT_NUMA_COUNT:
        return give_number(value, hardware->nnodes);
    case PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT:
        return give_number(value, hardware->cores);
    case PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT:
        return give_number(value, hardware->totalcpus);
    case PAPI_DEV_ATTR__CPU_UINT_FAMILY:
        return give_number(value, hardware->cpuid_family);
    case PAPI_DEV_ATTR__CPU_UINT_MODEL:
        return give_number(value, hardware->cpuid_model);
    case PAPI_DEV_ATTR__CPU_UINT_STEPPING:
        return give_number(value, hardware->cpuid_stepping);
    /* For these three, `device` is a NUMA node or a CPU. */
    case PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE:
        return give_node_mebibytes(value, device);
    case PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY:
        return give_node_of_cpu(value, device);
    case PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA:
        return give_number(value, mt_kernel_cpu_count(NODE "cpumap", device));
    default:
        return PAPI_ENOSUPP;
    }
}
