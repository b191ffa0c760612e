/* The counters that Linux keeps for each network interface. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "components/net/interface.h"
#include "components/sysfs.h"

static const struct {
    const char *name, *description, *unit;
    unsigned flags;
} columns[MT_NET_COLUMNS] = {
    {"rx:bytes", "Bytes received", "bytes", MT_COUNTER_DEFAULT | MT_COUNTER_RECEIVED},
    {"rx:packets", "Packets received", "packets", MT_COUNTER_DEFAULT},
    {"rx:errors", "Bad packets received", "packets", MT_COUNTER_DEFAULT | MT_COUNTER_ERROR},
    {"rx:dropped", "Incoming packets dropped", "packets",
     MT_COUNTER_DEFAULT | MT_COUNTER_CONGESTION},
    {"rx:fifo", "Overruns of the receive queue", "", MT_COUNTER_CONGESTION},
    {"rx:frame", "Frames of bad length, alignment or checksum", "packets", MT_COUNTER_ERROR},
    {"rx:compressed", "Compressed packets received", "packets", 0},
    {"rx:multicast", "Multicast packets received", "packets", 0},
    {"tx:bytes", "Bytes sent", "bytes", MT_COUNTER_DEFAULT | MT_COUNTER_SENT},
    {"tx:packets", "Packets sent", "packets", MT_COUNTER_DEFAULT},
    {"tx:errors", "Packets that could not be sent", "packets",
     MT_COUNTER_DEFAULT | MT_COUNTER_ERROR},
    {"tx:dropped", "Outgoing packets dropped", "packets",
     MT_COUNTER_DEFAULT | MT_COUNTER_CONGESTION},
    {"tx:fifo", "Underruns of the send queue", "", MT_COUNTER_ERROR},
    {"tx:colls", "Collisions", "", MT_COUNTER_CONGESTION},
    {"tx:carrier", "Losses of the carrier while sending", "", MT_COUNTER_ERROR},
    {"tx:compressed", "Compressed packets sent", "packets", 0},
};

/* Holds MT_NET_COLUMNS counters for each interface in turn, so a counter's row gives its column. */
MT_DEFINE_CATALOG(mt_net_component)

static mt_net_interfaces interfaces;

static bool is_slingshot(const mt_net_interface *interface)
{
    char *path =
        mt_sysfs_path("/sys/class/net/%s/device/telemetry/hni_sts_tx_ok_octets", interface->name);
    bool has_telemetry = path && access(path, R_OK) == 0;
    free(path);
    return has_telemetry;
}

/* Each byte on a wire must be in exactly one SENT or RECEIVED counter of the node. */
static unsigned flags_to_clear(const mt_net_interface *interface, bool has_device)
{
    unsigned wire = MT_COUNTER_SENT | MT_COUNTER_RECEIVED;
    if (interface->role == MT_NET_INNER || (interface->role == MT_NET_PIPE && has_device))
        return wire | MT_COUNTER_DEFAULT;
    return interface->role == MT_NET_IPOIB || is_slingshot(interface) ? wire : 0;
}

static mt_status add_interface(mt_net_interface *interface, bool has_device)
{
    unsigned cleared = flags_to_clear(interface, has_device);
    for (int i = 0; i < MT_NET_COLUMNS; i++) {
        mt_counter counter = {
            .name = mt_pool_print(&catalog.texts, "net:::%s:%s", interface->name, columns[i].name),
            .description = columns[i].description,
            .unit = columns[i].unit,
            .flags = columns[i].flags & ~cleared,
            .data = interface,
        };
        MT_TRY(mt_catalog_add(&catalog, counter));
    }
    return MT_OK;
}

static mt_status discover(void)
{
    if (*mt_sysfs_root() || mt_netlink_list(&interfaces) != MT_OK) {
        interfaces.count = 0;
        MT_TRY(mt_net_proc_list(&interfaces));
    }
    if (!interfaces.count)
        return mt_fail(MT_ERR_UNAVAILABLE, "there is no network interface");
    bool has_device = false;
    for (size_t i = 0; i < interfaces.count; i++)
        has_device |= interfaces.rows[i].role == MT_NET_DEVICE;
    for (size_t i = 0; i < interfaces.count; i++)
        MT_TRY(add_interface(&interfaces.rows[i], has_device));
    return MT_OK;
}

static mt_status find(const char *name, const mt_counter **counter)
{
    return mt_catalog_find(&catalog, name, counter);
}

static mt_status read_group(void *group, uint64_t *values)
{
    const mt_plain_group *wanted = group;
    const mt_net_interface *last_read = NULL;
    uint64_t row[MT_NET_COLUMNS] = {0};
    for (size_t i = 0; i < wanted->count; i++) {
        const mt_net_interface *interface = wanted->counters[i]->data;
        if (interface != last_read &&
            (!interface->index || mt_netlink_read(interface, row) != MT_OK))
            MT_TRY(mt_net_proc_read(interface, row));
        last_read = interface;
        values[i] = row[(wanted->counters[i] - catalog.counters.rows) % MT_NET_COLUMNS];
    }
    return MT_OK;
}

const mt_component mt_net_component = {
    .name = "net",
    .description = "Counters of Linux network interfaces",
    .probe = probe,
    .list = list,
    .find = find,
    .open = mt_plain_group_open,
    .read = read_group,
    .close = free,
};
