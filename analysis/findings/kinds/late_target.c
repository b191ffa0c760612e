/* One-sided calls that make no progress until their target enters MPI. */
#include "findings/origins.h"

static const char *what_for(mt_finding_context *context, int32_t cause_rank)
{
    return mt_finding_print(context, "in one-sided calls until rank %d, their target, enters MPI",
                            cause_rank);
}

static void find(mt_finding_context *context)
{
    mt_origin_add_one_sided(context, MT_WAIT_LATE_TARGET, what_for);
}

const mt_finding_kind mt_late_target_finding = {.name = "late_target", .find = find};
