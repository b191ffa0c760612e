/* What messages and collectives say about the clocks of pairs of nodes. Each is a point: something
 * on one node happened before something on another. Only the lower convex hull of a pair's points
 * can limit a linear clock, so only that is kept. It does not depend on the order of adding. */
#ifndef MT_TIMELINE_BOUNDS_H
#define MT_TIMELINE_BOUNDS_H

#include "base/array.h"
#include "timeline/engine/team.h"
#include "timeline/ledger.h"

typedef struct {
    int64_t cause_ns; /* on the clock of `from` */
    int64_t delay_ns; /* the effect, on the clock of `to`, minus cause_ns */
} mt_bound;

/* The calls in which the effects were seen. A long call waited, so it ended soon after its cause.
 */
typedef struct {
    int32_t from, to;
    int64_t calls, blocked_ns, shortest_ns;
} mt_route_facts;

typedef struct {
    mt_route_facts facts;
    MT_ARRAY(mt_bound) points;
    size_t hull_count; /* after the last pruning */
} mt_route;

/* Zero is the empty one. */
typedef struct {
    mt_ledger index;
    MT_ARRAY(mt_route) routes;
} mt_bounds;

mt_status mt_bounds_add(mt_bounds *bounds, int32_t from, int32_t to, int64_t cause_ns,
                        int64_t effect_ns, int64_t blocked_ns);

/* Gives the root's `bounds` those of all processes, as hulls, in the order of `from` and `to`. */
mt_status mt_bounds_gather(mt_bounds *bounds, const mt_team *team);

/* Empties `other` into `bounds`. */
mt_status mt_bounds_absorb(mt_bounds *bounds, mt_bounds *other);

/* NULL if nothing went that way. */
const mt_route *mt_bounds_route(const mt_bounds *bounds, int32_t from, int32_t to);
void mt_bounds_free(mt_bounds *bounds);

#endif
