/* The network interfaces of the caller's namespace, from netlink or from /proc/net/dev. */
#ifndef MT_COMPONENTS_NET_INTERFACE_H
#define MT_COMPONENTS_NET_INTERFACE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

enum { MT_NET_COLUMNS = 16 }; /* those of /proc/net/dev, in its order */

typedef enum {
    MT_NET_INNER,  /* down, loopback, or passing on what another interface counts too */
    MT_NET_DEVICE, /* hardware, or a share of it that was handed to this namespace */
    MT_NET_PIPE,   /* a veth or tap: a container's way out, but a host's way to its guests */
    MT_NET_IPOIB,
} mt_net_role;

typedef struct {
    char name[16];
    int index; /* 0 if it did not come from netlink */
    mt_net_role role;
} mt_net_interface;

typedef MT_ARRAY(mt_net_interface) mt_net_interfaces;

mt_status mt_netlink_list(mt_net_interfaces *interfaces);
mt_status mt_netlink_read(const mt_net_interface *interface, uint64_t columns[MT_NET_COLUMNS]);

/* Below MPITALLY_SYSROOT, if that is set. */
mt_status mt_net_proc_list(mt_net_interfaces *interfaces);
mt_status mt_net_proc_read(const mt_net_interface *interface, uint64_t columns[MT_NET_COLUMNS]);

#endif
