/* The stretches of work that other ranks waited for. */
#ifndef MT_FINDINGS_ORIGINS_H
#define MT_FINDINGS_ORIGINS_H

#include "findings/context.h"

/* The one of that rank, or of any if it is MT_ABSENT, that others waited longest for; or NULL. */
const mt_origin_row *mt_origin_worst(const mt_job *job, int32_t rank);

/* "rank 1's work between ... and ..."; "" for NULL. */
const char *mt_origin_describe(mt_finding_context *context, const mt_origin_row *origin);

/* Waits in one-sided calls have a cure of their own. The origin may be NULL. */
const char *mt_origin_advice(const mt_origin_row *origin, const char *otherwise);

#endif
