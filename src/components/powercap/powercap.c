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
    char path[];
} zone;

MT_DEFINE_CATALOG(mt_powercap_component)

static bool is_present(void)
{
    return mt_sysfs_exists(ZONES "0");
}

static mt_status read_energy(const mt_polled *polled, uint64_t *raw)
{
    return mt_sysfs_number(raw, "%s/energy_uj", ((const zone *)polled)->path);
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

static mt_status add_zone(const char *path)
{
    const char *folder = path + strlen(mt_sysfs_root());
    uint64_t highest, energy;
    MT_TRY(mt_sysfs_number(&highest, "%s/max_energy_range_uj", path));
    MT_TRY(mt_sysfs_number(&energy, "%s/energy_uj", path));
    char file[128], domain[64] = "unknown";
    snprintf(file, sizeof file, "%s/name", folder);
    mt_sysfs_line(file, domain, sizeof domain);

    zone *added = malloc(sizeof *added + strlen(path) + 1);
    if (!added)
        return mt_fail_memory();
    added->polled = (mt_polled){read_energy, highest + 1, MOST_MICROWATTS};
    strcpy(added->path, path);
    mt_status status = mt_catalog_add(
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

/* A zone that cannot be read would leave a sum that looks whole and is not, so all must be. */
static mt_status discover(void)
{
    glob_t zones;
    mt_status status = mt_sysfs_glob(&zones, ZONES "*");
    if (status != MT_OK)
        mt_error_set("no RAPL zone in %s/sys/class/powercap", mt_sysfs_root());
    for (size_t i = 0; i < zones.gl_pathc && status == MT_OK; i++)
        status = add_zone(zones.gl_pathv[i]);
    globfree(&zones);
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
