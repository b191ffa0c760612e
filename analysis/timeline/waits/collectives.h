/* Says whom a member of a collective needed. Entries and leavings come in time order. */
#ifndef MT_TIMELINE_WAITS_COLLECTIVES_H
#define MT_TIMELINE_WAITS_COLLECTIVES_H

#include "timeline/waits/need.h"
#include "timeline/waits/topologies.h"

typedef struct {
    int64_t comm, sequence;
    int32_t kind;
    int32_t rank; /* a neighbourhood collective is one for each rank, and its sources; else -1 */
} mt_collective_key;

typedef struct {
    mt_collective_key key;
    struct mt_collective *collective;
} mt_open_collective;

/* Zero, with rank_count set, is the empty one. */
typedef struct {
    int32_t rank_count;
    mt_topologies topologies;
    MT_HASH_MAP(mt_open_collective) open;
    size_t limit;
    int64_t serial;
    bool has_forgotten; /* one that a member might still have needed */
} mt_collectives;

mt_status mt_collective_enter(mt_collectives *all, const mt_dependency *row, const mt_arrival *own);

/* If `may_defer` and someone is missing whom the member needs, does nothing and returns false.
 * `destinations` gets the latest of those that a neighbourhood collective sent to. */
bool mt_collective_leave(mt_collectives *all, const mt_dependency *row, int32_t rank,
                         bool may_defer, mt_need *need, mt_arrival *destinations);
void mt_collectives_free(mt_collectives *all);

#endif
