#include "timeline/scan/sites.h"

#include <string.h>
#include <strings.h>

#include "base/array.h"

static bool begins_with(const char *name, const char *start)
{
    return strncmp(name, start, strlen(start)) == 0;
}

/* In its blocking, non-blocking or large-count form. */
static bool orders_members(const char *name)
{
    static const char *const collectives[] = {
        "allgather",          "allreduce",         "alltoall", "bcast",   "gather",
        "neighbor_allgather", "neighbor_alltoall", "reduce",   "scatter", "reduce_scatter_block"};
    name += *name == 'I';
    for (size_t i = 0; i < MT_COUNT(collectives); i++) {
        size_t length = strlen(collectives[i]);
        if (strncasecmp(name, collectives[i], length) == 0 &&
            (!name[length] || strcmp(name + length, "_c") == 0))
            return true;
    }
    return false;
}

/* It needs no other process, and neither starts nor ends an operation. */
static bool is_local(const char *name)
{
    static const char *const starts[] = {"Wti",
                                         "Comm_rank",
                                         "Comm_size",
                                         "Comm_remote_",
                                         "Comm_group",
                                         "Comm_compare",
                                         "Comm_test_",
                                         "Comm_get_",
                                         "Comm_set_attr",
                                         "Comm_set_name",
                                         "Comm_set_errhandler",
                                         "Comm_delete_attr",
                                         "Comm_create_keyval",
                                         "Comm_free_keyval",
                                         "Attr_",
                                         "Keyval_",
                                         "Type_",
                                         "Group_",
                                         "Info_",
                                         "Op_",
                                         "Err",
                                         "Get_count",
                                         "Get_elements",
                                         "Get_address",
                                         "Get_processor_name",
                                         "Get_version",
                                         "Get_library_version",
                                         "Status_",
                                         "Aint_",
                                         "Pack",
                                         "Unpack",
                                         "Reduce_local",
                                         "Alloc_mem",
                                         "Free_mem",
                                         "Cart_rank",
                                         "Cart_coords",
                                         "Cart_shift",
                                         "Cart_get",
                                         "Cartdim_get",
                                         "Dims_create",
                                         "Topo_test",
                                         "Graph_get",
                                         "Graph_neighbors",
                                         "Graphdims_get",
                                         "Dist_graph_neighbors",
                                         "Win_get_",
                                         "Win_shared_query",
                                         "Initialized",
                                         "Finalized",
                                         "Query_thread",
                                         "Is_thread_main"};
    for (size_t i = 0; i < MT_COUNT(starts); i++)
        if (*name == *starts[i] && begins_with(name, starts[i]))
            return true;
    return false;
}

uint8_t mt_site_traits(const char *function)
{
    static const struct {
        const char *start;
        uint8_t traits;
    } known[] = {
        {"Test_cancelled", MT_SITE_ASKS},
        {"File_", MT_SITE_FILE},
        {"Wait", MT_SITE_AWAITS},
        {"Test", MT_SITE_AWAITS},
        {"Probe", MT_SITE_AWAITS},
        {"Iprobe", MT_SITE_AWAITS},
        {"Mprobe", MT_SITE_AWAITS | MT_SITE_MATCHES},
        {"Improbe", MT_SITE_AWAITS | MT_SITE_MATCHES},
        {"Win_lock", MT_SITE_LOCKS},
        {"Win_unlock", MT_SITE_LOCKS},
        {"Win_flush", MT_SITE_LOCKS},
        {"Win_start", MT_SITE_EXPOSES},
        {"Win_complete", MT_SITE_EXPOSES},
        {"Win_wait", MT_SITE_EXPOSES},
        {"Win_test", MT_SITE_EXPOSES},
    };
    if (!begins_with(function, "MPI_"))
        return 0;
    const char *name = function + strlen("MPI_");
    for (size_t i = 0; i < MT_COUNT(known); i++)
        if (*name == *known[i].start && begins_with(name, known[i].start))
            return known[i].traits;
    if (is_local(name))
        return MT_SITE_ASKS;
    return orders_members(name) ? MT_SITE_ORDERS : 0;
}
