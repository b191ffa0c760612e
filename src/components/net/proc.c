/* Interfaces from /proc/net/dev: below MPITALLY_SYSROOT, and in sandboxes that refuse netlink. */
#include <net/if.h>
#include <net/if_arp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "components/net/interface.h"
#include "components/sysfs.h"

static mt_status open_table(FILE **table)
{
    *table = mt_sysfs_fopen("/proc/net/dev");
    return *table ? MT_OK
                  : mt_fail(MT_ERR_UNAVAILABLE, "cannot open %s/proc/net/dev: %m", mt_sysfs_root());
}

static bool parse_row(const char *line, mt_net_interface *interface, uint64_t *columns)
{
    int length = 0;
    if (sscanf(line, " %15[^:]:%n", interface->name, &length) != 1 || !length)
        return false;
    const char *at = line + length;
    for (int i = 0; i < MT_NET_COLUMNS; i++) {
        char *end;
        columns[i] = strtoull(at, &end, 10);
        if (end == at)
            return false;
        at = end;
    }
    return true;
}

static bool next_row(FILE *table, mt_net_interface *interface, uint64_t *columns)
{
    char line[512];
    while (fgets(line, sizeof line, table))
        if (parse_row(line, interface, columns))
            return true;
    return false;
}

/* What /sys does not tell counts in favour of the interface. */
static mt_net_role role_of(const char *name)
{
    uint64_t flags, type;
    const char *root = mt_sysfs_root();
    if (mt_sysfs_number(&flags, "%s/sys/class/net/%s/flags", root, name) != MT_OK)
        flags = strcmp(name, "lo") ? IFF_UP : IFF_LOOPBACK;
    glob_t lower;
    bool is_stacked = mt_sysfs_glob(&lower, "/sys/class/net/%s/lower_*", name) == MT_OK;
    globfree(&lower);
    if (is_stacked || flags & IFF_LOOPBACK || !(flags & IFF_UP))
        return MT_NET_INNER;
    if (mt_sysfs_number(&type, "%s/sys/class/net/%s/type", root, name) == MT_OK &&
        type == ARPHRD_INFINIBAND)
        return MT_NET_IPOIB;
    return MT_NET_DEVICE;
}

mt_status mt_net_proc_list(mt_net_interfaces *interfaces)
{
    FILE *table;
    MT_TRY(open_table(&table));
    mt_status status = MT_OK;
    mt_net_interface row = {0};
    uint64_t columns[MT_NET_COLUMNS];
    while (status == MT_OK && next_row(table, &row, columns)) {
        row.role = role_of(row.name);
        mt_net_interface *added = mt_array_push(interfaces);
        if (added)
            *added = row;
        else
            status = mt_fail_memory();
    }
    fclose(table);
    return status;
}

mt_status mt_net_proc_read(const mt_net_interface *interface, uint64_t columns[MT_NET_COLUMNS])
{
    FILE *table;
    MT_TRY(open_table(&table));
    mt_net_interface row;
    bool found = false;
    while (!found && next_row(table, &row, columns))
        found = !strcmp(row.name, interface->name);
    fclose(table);
    return found ? MT_OK : mt_fail(MT_ERR_SYSTEM, "the interface %s is gone", interface->name);
}
