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

uint8_t mt_site_traits(const char *function)
{
    static const struct {
        const char *start;
        uint8_t traits;
    } known[] = {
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
    static const char *const questions[] = {"Wtime",     "Wtick",     "Comm_rank",
                                            "Comm_size", "Type_size", "Get_count"};
    if (!begins_with(function, "MPI_"))
        return 0;
    const char *name = function + strlen("MPI_");
    for (size_t i = 0; i < MT_COUNT(known); i++)
        if (*name == *known[i].start && begins_with(name, known[i].start))
            return known[i].traits;
    for (size_t i = 0; i < MT_COUNT(questions); i++)
        if (strcmp(name, questions[i]) == 0)
            return MT_SITE_ASKS;
    return orders_members(name) ? MT_SITE_ORDERS : 0;
}
