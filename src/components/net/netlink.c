/* Asks the kernel itself, which answers for the caller's namespace; /sys may show another's. */
#include <linux/if_arp.h>
#include <linux/rtnetlink.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "components/net/interface.h"

enum { DUMP_BYTES = 32 << 10, STATS_BYTES = 1 << 10 };

typedef mt_status (*reply_reader)(const struct nlmsghdr *reply, void *result);

/* The kernel answers within send and recv, so there is never anything to wait for. */
static mt_status read_replies(int link, void *buffer, size_t size, reply_reader take, void *result)
{
    for (;;) {
        ssize_t left = recv(link, buffer, size, MSG_DONTWAIT | MSG_TRUNC);
        if (left <= 0 || (size_t)left > size)
            return mt_fail(MT_ERR_SYSTEM, "no whole answer from netlink");
        for (const struct nlmsghdr *reply = buffer; NLMSG_OK(reply, left);
             reply = NLMSG_NEXT(reply, left)) {
            if (reply->nlmsg_type == NLMSG_DONE)
                return MT_OK;
            if (reply->nlmsg_type == NLMSG_ERROR)
                return mt_fail(MT_ERR_SYSTEM, "netlink refused the request");
            MT_TRY(take(reply, result));
            if (!(reply->nlmsg_flags & NLM_F_MULTI))
                return MT_OK;
        }
    }
}

static mt_status ask(const struct nlmsghdr *request, void *buffer, size_t size, reply_reader take,
                     void *result)
{
    int link = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
    if (link < 0)
        return mt_fail(MT_ERR_SYSTEM, "cannot open a netlink socket: %m");
    mt_status status = send(link, request, request->nlmsg_len, 0) < 0
                           ? mt_fail(MT_ERR_SYSTEM, "cannot write to netlink: %m")
                           : read_replies(link, buffer, size, take, result);
    close(link);
    return status;
}

static const struct rtattr *find_attribute(const struct rtattr *at, long left, unsigned type)
{
    for (; RTA_OK(at, left); at = RTA_NEXT(at, left))
        if ((at->rta_type & NLA_TYPE_MASK) == (int)type)
            return at;
    return NULL;
}

static const struct rtattr *link_attribute(const struct nlmsghdr *reply, unsigned type)
{
    return find_attribute(IFLA_RTA(NLMSG_DATA(reply)), (long)IFLA_PAYLOAD(reply), type);
}

static const char *link_info(const struct nlmsghdr *reply, unsigned type)
{
    const struct rtattr *info = link_attribute(reply, IFLA_LINKINFO);
    const struct rtattr *text =
        info ? find_attribute(RTA_DATA(info), RTA_PAYLOAD(info), type) : NULL;
    return text ? RTA_DATA(text) : NULL;
}

/* Hardware has no kind. Bonds, bridges, VLANs and tunnels have one, and lie on top of it. */
static mt_net_role role_of(const struct nlmsghdr *reply)
{
    const struct ifinfomsg *link = NLMSG_DATA(reply);
    const char *kind = link_info(reply, IFLA_INFO_KIND);
    if (link->ifi_flags & IFF_LOOPBACK || !(link->ifi_flags & IFF_LOWER_UP))
        return MT_NET_INNER;
    if (link->ifi_type == ARPHRD_INFINIBAND)
        return MT_NET_IPOIB;
    if (!kind) {
        /* A master that has no kind either is a paravirtual device, which adds this one in. */
        bool is_added_in =
            link_attribute(reply, IFLA_MASTER) && !link_info(reply, IFLA_INFO_SLAVE_KIND);
        return is_added_in ? MT_NET_INNER : MT_NET_DEVICE;
    }
    if (!strcmp(kind, "tun"))
        return MT_NET_PIPE;
    if (!link_attribute(reply, IFLA_LINK_NETNSID))
        return MT_NET_INNER;
    return !strcmp(kind, "veth") || !strcmp(kind, "netkit") ? MT_NET_PIPE : MT_NET_DEVICE;
}

static mt_status take_link(const struct nlmsghdr *reply, void *result)
{
    const struct rtattr *name = link_attribute(reply, IFLA_IFNAME);
    if (!name)
        return MT_OK;
    mt_net_interface *interface = mt_array_push((mt_net_interfaces *)result);
    if (!interface)
        return mt_fail_memory();
    snprintf(interface->name, sizeof interface->name, "%s", (const char *)RTA_DATA(name));
    interface->index = ((const struct ifinfomsg *)NLMSG_DATA(reply))->ifi_index;
    interface->role = role_of(reply);
    return MT_OK;
}

mt_status mt_netlink_list(mt_net_interfaces *interfaces)
{
    struct {
        struct nlmsghdr head;
        struct ifinfomsg link;
    } request = {.head = {.nlmsg_len = sizeof request,
                          .nlmsg_type = RTM_GETLINK,
                          .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP}};
    void *buffer = malloc(DUMP_BYTES);
    if (!buffer)
        return mt_fail_memory();
    mt_status status = ask(&request.head, buffer, DUMP_BYTES, take_link, interfaces);
    free(buffer);
    return status;
}

/* The sums are those that the kernel makes for /proc/net/dev. */
static mt_status take_stats(const struct nlmsghdr *reply, void *result)
{
    size_t head_bytes = NLMSG_SPACE(sizeof(struct if_stats_msg));
    const struct rtattr *found =
        find_attribute((const void *)((const char *)reply + head_bytes),
                       (long)reply->nlmsg_len - (long)head_bytes, IFLA_STATS_LINK_64);
    if (!found)
        return mt_fail(MT_ERR_SYSTEM, "netlink gave no counters");
    struct rtnl_link_stats64 s = {0};
    memcpy(&s, RTA_DATA(found), RTA_PAYLOAD(found) < sizeof s ? RTA_PAYLOAD(found) : sizeof s);
    uint64_t columns[MT_NET_COLUMNS] = {
        s.rx_bytes,
        s.rx_packets,
        s.rx_errors,
        s.rx_dropped + s.rx_missed_errors,
        s.rx_fifo_errors,
        s.rx_length_errors + s.rx_over_errors + s.rx_crc_errors + s.rx_frame_errors,
        s.rx_compressed,
        s.multicast,
        s.tx_bytes,
        s.tx_packets,
        s.tx_errors,
        s.tx_dropped,
        s.tx_fifo_errors,
        s.collisions,
        s.tx_carrier_errors + s.tx_aborted_errors + s.tx_window_errors + s.tx_heartbeat_errors,
        s.tx_compressed,
    };
    memcpy(result, columns, sizeof columns);
    return MT_OK;
}

mt_status mt_netlink_read(const mt_net_interface *interface, uint64_t columns[MT_NET_COLUMNS])
{
    struct {
        struct nlmsghdr head;
        struct if_stats_msg stats;
    } request = {
        {.nlmsg_len = sizeof request, .nlmsg_type = RTM_GETSTATS, .nlmsg_flags = NLM_F_REQUEST},
        {.ifindex = interface->index, .filter_mask = IFLA_STATS_FILTER_BIT(IFLA_STATS_LINK_64)},
    };
    _Alignas(struct nlmsghdr) char buffer[STATS_BYTES];
    return ask(&request.head, buffer, sizeof buffer, take_stats, columns);
}
