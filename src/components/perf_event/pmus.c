#include "components/perf_event/pmus.h"

#include <dirent.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "components/sysfs.h"

#define DEVICES "/sys/bus/event_source/devices"

enum { MAX_CPU = 1 << 16 };

static MT_ARRAY(mt_perf_pmu) pmus;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static bool read_attribute(const char *device, const char *name, char *text, size_t size)
{
    char path[sizeof DEVICES + NAME_MAX + 32];
    snprintf(path, sizeof path, DEVICES "/%s/%s", device, name);
    return mt_sysfs_line(path, text, size);
}

/* "0,18" or "0-3" */
static void parse_cpus(mt_perf_pmu *pmu, char *list)
{
    for (char *range; (range = strsep(&list, ",")) && *range;) {
        long first = strtol(range, &range, 10);
        long last = *range == '-' ? strtol(range + 1, NULL, 10) : first;
        for (long cpu = first; cpu >= 0 && cpu <= last && cpu < MAX_CPU; cpu++) {
            int *row = mt_array_push(&pmu->node_cpus);
            if (row)
                *row = (int)cpu;
        }
    }
}

static void add_device(const char *device)
{
    static char text[4096]; /* this runs once */
    mt_perf_pmu *pmu;
    if (!read_attribute(device, "type", text, sizeof text) || !(pmu = mt_array_push(&pmus)))
        return;
    pmu->type = (uint32_t)strtoul(text, NULL, 10);
    if (strcmp(device, "cpu") == 0)
        pmu->is_core = true;
    else if (read_attribute(device, "cpus", text, sizeof text))
        pmu->is_core = text[0] != '\0'; /* a kind of core may be switched off */
    else if (read_attribute(device, "cpumask", text, sizeof text))
        parse_cpus(pmu, text);
}

static void scan(void)
{
    char *path = mt_sysfs_path(DEVICES);
    DIR *directory = path ? opendir(path) : NULL;
    free(path);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (entry->d_name[0] != '.')
            add_device(entry->d_name);
    closedir(directory);
}

const mt_perf_pmu *mt_perf_pmu_of_type(uint32_t type)
{
    pthread_once(&once, scan);
    for (size_t i = 0; i < pmus.count; i++)
        if (pmus.rows[i].type == type)
            return &pmus.rows[i];
    return NULL;
}

const mt_perf_pmu *mt_perf_core_pmu(size_t index)
{
    pthread_once(&once, scan);
    for (size_t i = 0; i < pmus.count; i++)
        if (pmus.rows[i].is_core && index-- == 0)
            return &pmus.rows[i];
    return NULL;
}

bool mt_perf_has_core_pmu(void)
{
    return mt_perf_core_pmu(0) != NULL;
}
