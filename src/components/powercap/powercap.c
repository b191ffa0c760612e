/* The energy that RAPL counts for each CPU package and its memory, on Intel and AMD. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "components/polled.h"
#include "components/sysfs.h"

/* Not intel-rapl-mmio, whose zones are the same packages again. */
#define ZONES "/sys/class/powercap/intel-rapl:"

/* Several times what any package draws. */
static const double MOST_MICROWATTS = 2e9;

typedef struct {
    mt_polled polled;
    char path[]; /* of energy_uj */
} zone;

MT_DEFINE_CATALOG(mt_powercap_component)

static bool is_present(void)
{
    return mt_sysfs_exists(ZONES "0");
}

static mt_status read_energy(const mt_polled *polled, uint64_t *raw)
{
    return mt_sysfs_number_at(raw, ((const zone *)polled)->path);
}

/* The cores and the graphics are part of their package, and "psys" holds the packages. */
static bool is_separate(const char *domain)
{
    return !strncmp(domain, "package", strlen("package")) || !strcmp(domain, "dram");
}

static const char *name_of(const char *numbers)
{
    const char *subzone = strchr(numbers, ':');
    return mt_pool_print(&catalog.texts, "powercap:::ENERGY_UJ:ZONE%.*s%s%s",
                         (int)strcspn(numbers, ":"), numbers, subzone ? "_SUBZONE" : "",
                         subzone ? subzone + 1 : "");
}

/* Without a package or its memory the sum would look whole and not be; another zone may fail. */
static mt_status add_zone(const char *path)
{
    const char *folder = path + strlen(mt_sysfs_root());
    char file[128], domain[64] = "unknown";
    snprintf(file, sizeof file, "%s/name", folder);
    mt_sysfs_line(file, domain, sizeof domain);
    uint64_t highest, energy;
    mt_status status = mt_sysfs_number(&highest, "%s/max_energy_range_uj", path);
    if (status == MT_OK)
        status = mt_sysfs_number(&energy, "%s/energy_uj", path);
    if (status != MT_OK)
        return is_separate(domain) ? status : MT_OK;

    size_t size = strlen(path) + sizeof "/energy_uj";
    zone *added = malloc(sizeof *added + size);
    if (!added)
        return mt_fail_memory();
    added->polled = (mt_polled){read_energy, highest + 1, MOST_MICROWATTS};
    snprintf(added->path, size, "%s/energy_uj", path);
    status = mt_catalog_add(
        &catalog,
        (mt_counter){.name = name_of(folder + strlen(ZONES)),
                     .description =
                         mt_pool_print(&catalog.texts, "Energy of the domain %s", domain),
                     .unit = "uJ",
                     .flags = MT_COUNTER_POLLED |
                              (is_separate(domain) ? MT_COUNTER_DEFAULT | MT_COUNTER_ENERGY : 0),
                     .data = added});
    if (status != MT_OK)
        free(added);
    return status;
}

static mt_status discover(void)
{
    glob_t zones;
    mt_status status = mt_sysfs_glob(&zones, ZONES "*");
    if (status != MT_OK)
        mt_error_set("no RAPL zone in %s/sys/class/powercap", mt_sysfs_root());
    for (size_t i = 0; i < zones.gl_pathc && status == MT_OK; i++)
        status = add_zone(zones.gl_pathv[i]);
    globfree(&zones);
    if (status == MT_OK && !catalog.counters.count)
        return mt_fail(MT_ERR_UNAVAILABLE, "no RAPL zone can be read");
    if (status == MT_ERR_PERMISSION)
        mt_error_set("only root may read /sys/class/powercap/*/energy_uj here; an administrator "
                     "can open it to a group with a udev rule (docs/counters.md)");
    return status;
}

static mt_status find(const char *name, const mt_counter **counter)
{
    return mt_catalog_find(&catalog, name, counter);
}

const mt_component mt_powercap_component = {
    .name = "powercap",
    .description = "Energy of CPU packages and their memory, by RAPL",
    .probe = probe,
    .list = list,
    .find = find,
    MT_POLLED_SLOTS,
    .is_present = is_present,
};
