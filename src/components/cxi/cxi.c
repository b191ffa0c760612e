/* The telemetry of Slingshot's Cassini adapters: a file a counter, holding value@timestamp. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "components/sysfs.h"

#define CLASS "/sys/class/cxi/"
#define PAUSED "Time that a traffic class was held up"

enum {
    FAULT = MT_COUNTER_DEFAULT | MT_COUNTER_ERROR,
    DELAY = MT_COUNTER_DEFAULT | MT_COUNTER_CONGESTION,
};

/* Defaults are named in full, so that they are found without listing a folder. */
static const mt_sysfs_meaning meanings[] = {
    {"hni_sts_tx_ok_octets", "Bytes sent", MT_COUNTER_DEFAULT | MT_COUNTER_SENT, 64, "bytes", 1},
    {"hni_sts_rx_ok_octets", "Bytes received", MT_COUNTER_DEFAULT | MT_COUNTER_RECEIVED, 64,
     "bytes", 1},
    {"pct_sct_timeouts", "Closes of a connection that got no answer in time", FAULT, 64, "", 1},
    {"pct_spt_timeouts", "Packets that got no answer in time", FAULT, 64, "", 1},
    {"hni_pcs_uncorrected_cw", "Code words too damaged to correct", FAULT, 64, "", 1},
    {"hni_rx_paused_0", PAUSED, DELAY, 64, "cycles", 1},
    {"hni_rx_paused_1", PAUSED, DELAY, 64, "cycles", 1},
    {"hni_tx_paused_0", PAUSED, DELAY, 64, "cycles", 1},
    {"hni_tx_paused_1", PAUSED, DELAY, 64, "cycles", 1},
    {"hni_[rt]x_paused_[2-7]", PAUSED, MT_COUNTER_CONGESTION, 64, "cycles", 1},
    {"*_octets*", "Bytes counted by the adapter", 0, 64, "bytes", 1},
    {"*_in_use*", "Resources in use", MT_COUNTER_GAUGE, 64, "", 1},
    {.description = "A counter of the adapter"},
};

/* An adapter has over a thousand counters. `catalog` holds the defaults, and the others are
 * discovered only for a process that asks for one. */
MT_DEFINE_CATALOG(mt_cxi_component)

static mt_status discover_others(void);
static mt_catalog others = {
    .component = &mt_cxi_component, .discover = discover_others, .lock = PTHREAD_MUTEX_INITIALIZER};

static mt_status add_counter(mt_catalog *to, const char *path)
{
    const char *device = path + strlen(mt_sysfs_root()) + strlen(CLASS), *file = basename(path);
    mt_counter counter = mt_sysfs_counter(to, meanings, path);
    if (!strcmp(file, "ALL-in-binary") || (to == &others && counter.flags & MT_COUNTER_DEFAULT))
        return MT_OK;
    counter.name =
        mt_pool_print(&to->texts, "cxi:::%.*s:%s", (int)strcspn(device, "/"), device, file);
    return mt_catalog_add(to, counter);
}

static mt_status add_defaults(const char *folder)
{
    for (const mt_sysfs_meaning *each = meanings; each->flags & MT_COUNTER_DEFAULT; each++) {
        char *path;
        if (asprintf(&path, "%s/%s", folder, each->pattern) < 0)
            return mt_fail_memory();
        mt_status status = access(path, F_OK) == 0 ? add_counter(&catalog, path) : MT_OK;
        free(path);
        MT_TRY(status);
    }
    return MT_OK;
}

static mt_status discover(void)
{
    glob_t folders;
    mt_status status = mt_sysfs_glob(&folders, CLASS "cxi*/device/telemetry");
    if (status != MT_OK)
        mt_error_set("no Slingshot adapter with telemetry in %s" CLASS, mt_sysfs_root());
    for (size_t i = 0; i < folders.gl_pathc && status == MT_OK; i++)
        status = add_defaults(folders.gl_pathv[i]);
    globfree(&folders);
    return status;
}

static mt_status discover_others(void)
{
    glob_t files;
    mt_status status = mt_sysfs_glob(&files, CLASS "cxi*/device/telemetry/*");
    for (size_t i = 0; i < files.gl_pathc && status == MT_OK; i++)
        status = add_counter(&others, files.gl_pathv[i]);
    globfree(&files);
    return status;
}

static const mt_counter *list_all(size_t index)
{
    const mt_counter *counter = list(index);
    return counter || probe() != MT_OK ? counter
                                       : mt_catalog_list(&others, index - catalog.counters.count);
}

static mt_status find(const char *name, const mt_counter **counter)
{
    mt_status status = mt_catalog_find(&catalog, name, counter);
    return status == MT_ERR_NOT_FOUND ? mt_catalog_find(&others, name, counter) : status;
}

const mt_component mt_cxi_component = {
    .name = "cxi",
    .description = "Telemetry of HPE Slingshot (Cassini) adapters",
    .probe = probe,
    .list = list_all,
    .find = find,
    .open = mt_sysfs_open,
    .read = mt_sysfs_read,
    .close = free,
    .list_defaults = list,
};
