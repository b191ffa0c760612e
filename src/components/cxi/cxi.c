/* The telemetry of Slingshot's Cassini adapters: a file a counter, holding value@timestamp. */
#include <stdlib.h>
#include <string.h>

#include "components/registry.h"
#include "components/sysfs.h"

#define CLASS "/sys/class/cxi/"

enum {
    FAULT = MT_COUNTER_DEFAULT | MT_COUNTER_ERROR,
    DELAY = MT_COUNTER_DEFAULT | MT_COUNTER_CONGESTION,
};

static const mt_sysfs_meaning meanings[] = {
    {"hni_sts_tx_ok_octets", "Bytes sent", MT_COUNTER_DEFAULT | MT_COUNTER_SENT, 64, "bytes", 1},
    {"hni_sts_rx_ok_octets", "Bytes received", MT_COUNTER_DEFAULT | MT_COUNTER_RECEIVED, 64,
     "bytes", 1},
    {"pct_s[cp]t_timeouts", "Requests that got no answer in time", FAULT, 64, "", 1},
    {"hni_pcs_uncorrected_cw", "Code words too damaged to correct", FAULT, 64, "", 1},
    {"hni_[rt]x_paused_[01]", "Time that a traffic class was held up", DELAY, 64, "cycles", 1},
    {"hni_[rt]x_paused_[2-7]", "Time that a traffic class was held up", MT_COUNTER_CONGESTION, 64,
     "cycles", 1},
    {"*_octets*", "Bytes counted by the adapter", 0, 64, "bytes", 1},
    {"*_in_use*", "Resources in use", MT_COUNTER_GAUGE, 64, "", 1},
    {.description = "A counter of the adapter"},
};

MT_DEFINE_CATALOG(mt_cxi_component)

static mt_status add_counter(const char *path)
{
    const char *device = path + strlen(mt_sysfs_root()) + strlen(CLASS), *file = basename(path);
    if (!strcmp(file, "ALL-in-binary"))
        return MT_OK;
    mt_counter counter = mt_sysfs_counter(&catalog, meanings, path);
    counter.name =
        mt_pool_print(&catalog.texts, "cxi:::%.*s:%s", (int)strcspn(device, "/"), device, file);
    return mt_catalog_add(&catalog, counter);
}

static mt_status discover(void)
{
    glob_t files;
    mt_status status = mt_sysfs_glob(&files, CLASS "cxi*/device/telemetry/*");
    if (status != MT_OK)
        mt_error_set("no Slingshot adapter with telemetry in %s" CLASS, mt_sysfs_root());
    for (size_t i = 0; i < files.gl_pathc && status == MT_OK; i++)
        status = add_counter(files.gl_pathv[i]);
    globfree(&files);
    return status;
}

static mt_status find(const char *name, const mt_counter **counter)
{
    return mt_catalog_find(&catalog, name, counter);
}

const mt_component mt_cxi_component = {
    .name = "cxi",
    .description = "Telemetry of HPE Slingshot (Cassini) adapters",
    .probe = probe,
    .list = list,
    .find = find,
    .open = mt_sysfs_open,
    .read = mt_sysfs_read,
    .close = free,
};
