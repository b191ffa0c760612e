/* The calls around the work that other ranks waited for: its place, where no stack tells. */
#ifndef MT_FINDINGS_ORIGINS_H
#define MT_FINDINGS_ORIGINS_H

#include "findings/stake.h"

/* The stretch of that rank, or of any if it is MT_ABSENT, that others waited longest for in a wait
 * of that kind, or of any kind between messages and collectives. NULL if there is none. */
const mt_origin_row *mt_origin_worst(const mt_job *job, int32_t rank, int32_t kind);

/* Adds the finding of a stake that is made of waits. Says where those are, and falls back on the
 * origin for the place. The origin may be NULL. */
void mt_origin_add(mt_finding_context *context, const mt_stake *stake, const mt_origin_row *origin,
                   const char *headline, const char *evidence, const char *advice);

/* The ranks with waits of that kind. */
mt_rank_list mt_origin_waiters(const mt_job *job, mt_wait_kind kind);

#endif
