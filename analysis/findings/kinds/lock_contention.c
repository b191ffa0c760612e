/* Ranks that queue for a lock on a window. */
#include "findings/origins.h"

static const char *what_for(mt_finding_context *context, int32_t cause_rank)
{
    return mt_finding_print(context, "for a lock on a window, longest while rank %d holds it",
                            cause_rank);
}

static void find(mt_finding_context *context)
{
    mt_origin_add_one_sided(context, MT_WAIT_LOCK, what_for);
}

const mt_finding_kind mt_lock_contention_finding = {.name = "lock_contention", .find = find};
