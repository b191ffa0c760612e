/* The ports of the kernel's RDMA devices: InfiniBand, RoCE, Omni-Path and EFA. */
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "components/sysfs.h"

#define CLASS "/sys/class/infiniband/"
#define LATE "Acknowledgements that came late or never"
#define MARKED "Packets that met congestion"
#define MISSED "Times a peer missed a packet"
#define NO_RECEIVE "Packets dropped for want of a posted receive"
#define SLOW_DOWN "Requests to slow down that were received"

enum {
    PORT_ACTIVE = 4,
    SENT = MT_COUNTER_DEFAULT | MT_COUNTER_SENT,
    RECEIVED = MT_COUNTER_DEFAULT | MT_COUNTER_RECEIVED,
    FAULT = MT_COUNTER_DEFAULT | MT_COUNTER_ERROR,
    DELAY = MT_COUNTER_DEFAULT | MT_COUNTER_CONGESTION,
    STOPS = MT_COUNTER_SATURATES,
};

/* counters/: the widths are those of the PortCounters attribute. A device with
 * PortCountersExtended has 64 bits of data and packets in the same files, and nothing says which
 * it is: those simply pass the 32-bit maximum. */
static const mt_sysfs_meaning standard[] = {
    {"port_xmit_data", "Data sent, in words of 4 bytes", STOPS | SENT, 32, "bytes", 4},
    {"port_rcv_data", "Data received, in words of 4 bytes", STOPS | RECEIVED, 32, "bytes", 4},
    {"port_xmit_packets", "Packets sent", STOPS | MT_COUNTER_DEFAULT, 32, "packets", 1},
    {"port_rcv_packets", "Packets received", STOPS | MT_COUNTER_DEFAULT, 32, "packets", 1},
    {"*cast_*_packets", "Packets by kind of address", 0, 64, "packets", 1},
    {"port_xmit_wait", "Ticks with data to send and none sent", STOPS | DELAY, 32, "ticks", 1},
    {"port_xmit_discards", "Outgoing packets given up", STOPS | DELAY, 16, "packets", 1},
    {"symbol_error", "Bad symbols on a lane", STOPS | FAULT, 16, "", 1},
    {"link_error_recovery", "Times the link was retrained", STOPS | FAULT, 8, "", 1},
    {"link_downed", "Times the link was lost", STOPS | FAULT, 8, "", 1},
    {"port_rcv_errors", "Damaged packets received", STOPS | FAULT, 16, "packets", 1},
    {"port_rcv_remote_physical_errors", "Packets marked bad on the way", STOPS | FAULT, 16,
     "packets", 1},
    {"port_rcv_switch_relay_errors", "Packets that could not be passed on",
     STOPS | MT_COUNTER_ERROR, 16, "packets", 1},
    {"port_*_constraint_errors", "Packets refused by a partition or filter",
     STOPS | MT_COUNTER_ERROR, 8, "packets", 1},
    {"local_link_integrity_errors", "Bursts of physical errors", STOPS | FAULT, 4, "", 1},
    {"excessive_buffer_overrun_errors", "Runs of receive buffer overruns", STOPS | FAULT, 4, "", 1},
    {"VL15_dropped", "Management packets dropped", STOPS, 16, "packets", 1},
    {.description = "A counter of the port"},
};

/* Omni-Path's drivers put their own 64-bit counts in these files (hfi1/mad.c in Linux). */
static const mt_sysfs_meaning omni_path[] = {
    {"port_xmit_data", "Data sent, in flits of 8 bytes", SENT, 64, "bytes", 8},
    {"port_rcv_data", "Data received, in flits of 8 bytes", RECEIVED, 64, "bytes", 8},
    {0},
};

/* hw_counters/: each driver has its own. */
static const mt_sysfs_meaning vendor[] = {
    /* EFA, and Broadcom's RoCE (bnxt_re) */
    {"tx_bytes", "Bytes sent", SENT, 64, "bytes", 1},
    {"rx_bytes", "Bytes received", RECEIVED, 64, "bytes", 1},
    {"[rt]x_pkts", "Packets sent or received", MT_COUNTER_DEFAULT, 64, "packets", 1},
    {"rx_drops", "Incoming packets dropped", DELAY, 64, "packets", 1},
    {"retrans_pkts", "Packets sent again", DELAY, 64, "packets", 1},
    {"retrans_timeout_events", "Timeouts that moved traffic to another path", FAULT, 64, "", 1},
    {"unresponsive_remote_events", "Times a peer did not answer", FAULT, 64, "", 1},
    {"impaired_remote_conn_events", "Times a connection was slowed as impaired", FAULT, 64, "", 1},
    {"rdma_*_wr_err", "Remote reads or writes that failed", FAULT, 64, "", 1},
    {"[rt]x_roce_discards", "Packets dropped", DELAY, 64, "packets", 1},
    {"[rt]x_roce_errors", "Packets with errors", FAULT, 64, "packets", 1},
    {"to_retransmits", "Packets sent again after a timeout", FAULT, 64, "packets", 1},
    {"seq_err_naks_rcvd", MISSED, FAULT, 64, "", 1},
    {"rx_out_of_buffer", NO_RECEIVE, DELAY, 64, "packets", 1},
    {"rx_ecn_marked_pkts", MARKED, DELAY, 64, "packets", 1},
    {"rx_cnp_pkts", SLOW_DOWN, DELAY, 64, "", 1},
    /* NVIDIA's InfiniBand and RoCE (mlx5), whose counts of queue pairs have 32 bits */
    {"out_of_buffer", NO_RECEIVE, DELAY, 32, "packets", 1},
    {"packet_seq_err", MISSED, FAULT, 32, "", 1},
    {"local_ack_timeout_err", LATE, FAULT, 32, "", 1},
    {"roce_adp_retrans", "Times packets were sent again", DELAY, 32, "", 1},
    {"out_of_sequence", "Packets that came out of order", 0, 32, "packets", 1},
    {"rx_*_requests", "Remote accesses served", 0, 32, "", 1},
    {"np_ecn_marked_roce_packets", MARKED, DELAY, 64, "packets", 1},
    {"rp_cnp_handled", SLOW_DOWN, DELAY, 64, "", 1},
    /* Intel's RoCE (irdma) */
    {"ip[46]OutOctets", "Bytes sent", SENT, 64, "bytes", 1},
    {"ip[46]InOctets", "Bytes received", RECEIVED, 64, "bytes", 1},
    {"ip[46]InDiscards", "Incoming packets dropped", DELAY, 64, "packets", 1},
    {"RxECNMrkd", MARKED, DELAY, 64, "packets", 1},
    {"cnpHandled", SLOW_DOWN, DELAY, 64, "", 1},
    /* AMD Pensando's RoCE (ionic) */
    {"tx_rdma_[um]cast_bytes", "Bytes sent", SENT, 64, "bytes", 1},
    {"rx_rdma_[um]cast_bytes", "Bytes received", RECEIVED, 64, "bytes", 1},
    {"rx_rdma_cnp_pkts", SLOW_DOWN, DELAY, 64, "", 1},
    {"tx_rdma_ack_timeout", LATE, FAULT, 64, "", 1},

    {"*_err", "Errors counted by the driver", MT_COUNTER_ERROR, 64, "", 1},
    {"*_bytes", "Bytes counted by the driver", 0, 64, "bytes", 1},
    {"active_*", "Objects in use", MT_COUNTER_GAUGE, 64, "", 1},
    {"watermark_*", "Most objects that were in use", MT_COUNTER_GAUGE, 64, "", 1},
    {.description = "A counter of the driver"},
};

MT_DEFINE_CATALOG(mt_infiniband_component)

typedef struct {
    char device[NAME_MAX + 1], number[16];
    bool is_down, has_standard_traffic, is_omni_path;
} port;

/* PAPI marks with _ext the vendor's counters, and three that it takes for 64 bits wide. */
static bool is_extended(const char *file, bool is_vendor)
{
    return is_vendor || !strcmp(file, "port_xmit_data") || !strcmp(file, "port_rcv_data") ||
           !strcmp(file, "port_rcv_packets");
}

static mt_status add_counter(const port *at, const char *path, bool is_vendor)
{
    const char *file = strrchr(path, '/') + 1;
    if (!strcmp(file, "lifespan")) /* a setting: for how long the kernel caches the others */
        return MT_OK;
    const mt_sysfs_meaning *meanings = is_vendor ? vendor : standard;
    if (!is_vendor && at->is_omni_path && fnmatch("port_*_data", file, 0) == 0)
        meanings = omni_path;
    mt_counter counter = mt_sysfs_counter(&catalog, meanings, path);
    counter.name = mt_pool_print(&catalog.texts, "infiniband:::%s_%s%s:%s", at->device, at->number,
                                 is_extended(file, is_vendor) ? "_ext" : "", file);
    if (at->is_down)
        counter.flags &= ~MT_COUNTER_DEFAULT;
    if (is_vendor && at->has_standard_traffic &&
        counter.flags & (MT_COUNTER_SENT | MT_COUNTER_RECEIVED))
        counter.flags = 0;
    return mt_catalog_add(&catalog, counter);
}

static mt_status add_folder(const port *at, bool is_vendor)
{
    glob_t files;
    mt_status status = MT_OK;
    mt_sysfs_glob(&files, CLASS "%s/ports/%s/%scounters/*", at->device, at->number,
                  is_vendor ? "hw_" : "");
    for (size_t i = 0; i < files.gl_pathc && status == MT_OK; i++)
        status = add_counter(at, files.gl_pathv[i], is_vendor);
    globfree(&files);
    return status;
}

/* The drivers are hfi1 and hfi2. They name a device after themselves, and udev may rename it. */
static bool is_omni_path(const char *device)
{
    char *link = mt_sysfs_path(CLASS "%s/device/driver", device), target[256] = "";
    bool has_driver = link && readlink(link, target, sizeof target - 1) > 0;
    free(link);
    return fnmatch("@(hfi[0-9]|opa)*", has_driver ? basename(target) : device, FNM_EXTMATCH) == 0;
}

static mt_status add_port(const char *path)
{
    port at;
    uint64_t value;
    if (sscanf(path + strlen(mt_sysfs_root()), CLASS "%255[^/]/ports/%15s", at.device, at.number) !=
        2)
        return MT_OK;
    at.is_omni_path = is_omni_path(at.device);
    at.is_down = mt_sysfs_number(&value, "%s/state", path) == MT_OK && value != PORT_ACTIVE;
    at.has_standard_traffic = mt_sysfs_number(&value, "%s/counters/port_xmit_data", path) == MT_OK;
    MT_TRY(add_folder(&at, false));
    return add_folder(&at, true);
}

static mt_status discover(void)
{
    glob_t ports;
    mt_status status = MT_OK;
    mt_sysfs_glob(&ports, CLASS "*/ports/*");
    for (size_t i = 0; i < ports.gl_pathc && status == MT_OK; i++)
        status = add_port(ports.gl_pathv[i]);
    globfree(&ports);
    if (status == MT_OK && !catalog.counters.count)
        return mt_fail(MT_ERR_UNAVAILABLE, "no RDMA port with counters in %s" CLASS,
                       mt_sysfs_root());
    return status;
}

/* Releases of PAPI differ in which names have _ext, so each is taken with or without. */
static mt_status find(const char *name, const mt_counter **counter)
{
    const char *file = strrchr(name, ':');
    mt_status status = mt_catalog_find(&catalog, name, counter);
    if (status != MT_ERR_NOT_FOUND || !file)
        return status;
    char other[2 * NAME_MAX + 64];
    int length = (int)(file - name);
    if (length >= 4 && !strncasecmp(file - 4, "_ext", 4))
        snprintf(other, sizeof other, "%.*s%s", length - 4, name, file);
    else
        snprintf(other, sizeof other, "%.*s_ext%s", length, name, file);
    if (mt_catalog_find(&catalog, other, counter) == MT_OK)
        return MT_OK;
    return mt_catalog_find(&catalog, name, counter); /* for the advice on the name as typed */
}

const mt_component mt_infiniband_component = {
    .name = "infiniband",
    .description = "Port counters of InfiniBand, RoCE, Omni-Path and EFA devices",
    .probe = probe,
    .list = list,
    .find = find,
    .open = mt_sysfs_open,
    .read = mt_sysfs_read,
    .close = free,
};
