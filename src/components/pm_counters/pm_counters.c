/* The meters of a Cray or HPE Cray EX blade: a file each, holding "VALUE UNIT" and, on newer
 * systems, the time of the value. */
#include <stdlib.h>
#include <string.h>

#include "components/sysfs.h"

#define FOLDER "/sys/cray/pm_counters/"

enum { MICRO = 1000000 };

static const mt_sysfs_meaning meanings[] = {
    {"energy", "Energy of the node, with its accelerators",
     MT_COUNTER_DEFAULT | MT_COUNTER_ALL_ENERGY, 64, "uJ", MICRO},
    {"cpu_energy", "Energy of the CPUs", MT_COUNTER_DEFAULT, 64, "uJ", MICRO},
    {"memory_energy", "Energy of the memory", MT_COUNTER_DEFAULT, 64, "uJ", MICRO},
    {"accel*_energy", "Energy of an accelerator", MT_COUNTER_DEFAULT, 64, "uJ", MICRO},
    {"*_energy", "Energy of a part of the node", 0, 64, "uJ", MICRO},
    {"*power", "Present power", MT_COUNTER_GAUGE, 64, "W", 1},
    {"*power_cap", "Limit of the power, or 0 for none", MT_COUNTER_GAUGE, 64, "W", 1},
    {"*_temp", "Temperature", MT_COUNTER_GAUGE, 64, "C", 1},
    {0}, /* the others describe the counters, and are none */
};

MT_DEFINE_CATALOG(mt_pm_counters_component)

static mt_status add_counter(const char *path)
{
    mt_counter counter = mt_sysfs_counter(&catalog, meanings, path);
    if (!counter.description)
        return MT_OK;
    counter.name = mt_pool_print(&catalog.texts, "pm_counters:::%s", basename(path));
    return mt_catalog_add(&catalog, counter);
}

static mt_status discover(void)
{
    glob_t files;
    mt_status status = mt_sysfs_glob(&files, FOLDER "*");
    if (status != MT_OK)
        mt_error_set("no Cray power meters in %s" FOLDER, mt_sysfs_root());
    for (size_t i = 0; i < files.gl_pathc && status == MT_OK; i++)
        status = add_counter(files.gl_pathv[i]);
    globfree(&files);
    return status;
}

static mt_status find(const char *name, const mt_counter **counter)
{
    return mt_catalog_find(&catalog, name, counter);
}

const mt_component mt_pm_counters_component = {
    .name = "pm_counters",
    .description = "Energy and power of Cray and HPE Cray EX nodes",
    .probe = probe,
    .list = list,
    .find = find,
    .open = mt_sysfs_open,
    .read = mt_sysfs_read,
    .close = free,
};
