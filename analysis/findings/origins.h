/* The stretches of work that other ranks waited for. */
#ifndef MT_FINDINGS_ORIGINS_H
#define MT_FINDINGS_ORIGINS_H

#include "findings/context.h"

/* The one of that rank, or of any if it is MT_ABSENT, that others waited longest for. NULL unless
 * the waits for them explain a fair part of the loss. */
const mt_origin_row *mt_origin_worst(const mt_job *job, int32_t rank, double loss_ns);

/* Adds the finding of a kind of one-sided wait, if it matters. The headline is "Ranks 1-3 wait "
 * and then what `what_for` says of the rank that they wait for most. */
void mt_origin_add_one_sided(mt_finding_context *context, mt_wait_kind kind,
                             const char *(*what_for)(mt_finding_context *, int32_t cause_rank));

/* "rank 1's work between ... and ..."; "" for NULL. */
const char *mt_origin_describe(mt_finding_context *context, const mt_origin_row *origin);

/* Waits in one-sided calls have a cure of their own. The origin may be NULL. */
const char *mt_origin_advice(const mt_origin_row *origin, const char *otherwise);

#endif
