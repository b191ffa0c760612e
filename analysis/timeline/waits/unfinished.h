/* Whom the calls that never returned were waiting for. */
#ifndef MT_TIMELINE_WAITS_UNFINISHED_H
#define MT_TIMELINE_WAITS_UNFINISHED_H

#include "timeline/engine/shuffle.h"
#include "timeline/ranks/ranks.h"

typedef enum {
    MT_STANDING_MEMBER,     /* the rank has posted `value` collectives on the communicator */
    MT_STANDING_COLLECTIVE, /* its unfinished call is in the one of that sequence number */
    MT_STANDING_PEER,       /* its unfinished call needs that rank */
} mt_standing_type;

/* Where a rank stood at its end. All have the address 0. */
typedef struct {
    int64_t comm;
    int32_t rank, type;
    int64_t value;
} mt_standing;

/* Whether the rank did little but wait from the start of its unfinished call. */
static inline bool mt_rank_is_stuck(const mt_rank_facts *facts)
{
    return facts->unfinished.awaits_others &&
           2 * facts->unfinished.inside_ns > facts->end_ns - facts->unfinished.start_ns;
}

/* Sets awaited[rank] for each rank: -1 if it had no unfinished call, or the trace does not say. */
mt_status mt_find_awaited(const mt_ranks *ranks, mt_shuffle *standings, int32_t *awaited);

#endif
