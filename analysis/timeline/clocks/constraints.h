/* What messages and collectives say about the clocks of pairs of nodes. Each is a point: something
 * on one node happened before something on another. Only the lower convex hull of a pair's points
 * can limit a linear clock, so only that is kept. It does not depend on the order of adding. */
#ifndef MT_TIMELINE_CLOCKS_CONSTRAINTS_H
#define MT_TIMELINE_CLOCKS_CONSTRAINTS_H

#include "base/array.h"
#include "base/hash_map.h"
#include "timeline/engine/team.h"

typedef struct {
    int64_t cause_ns; /* on the clock of `from` */
    int64_t delay_ns; /* the effect, on the clock of `to`, minus cause_ns */
} mt_constraint;

/* The calls in which the effects were seen. A long call waited, so it ended soon after its cause.
 */
typedef struct {
    int32_t from, to;
    int64_t calls, blocked_ns, shortest_ns;
} mt_clock_route_facts;

typedef struct {
    mt_clock_route_facts facts;
    MT_ARRAY(mt_constraint) points;
    size_t hull_count; /* after the last pruning */
} mt_clock_route;

typedef struct {
    struct {
        int32_t from, to;
    } key;
    size_t row;
} mt_clock_route_index;

/* Zero is the empty one. */
typedef struct {
    MT_HASH_MAP(mt_clock_route_index) index;
    MT_ARRAY(mt_clock_route) routes;
} mt_constraints;

mt_status mt_constraints_add(mt_constraints *constraints, int32_t from, int32_t to,
                             int64_t cause_ns, int64_t effect_ns, int64_t blocked_ns);

/* Takes a set for each thread. Gives the root's first one those of the whole team, as hulls, in the
 * order of `from` and `to`. The whole team calls it. */
mt_status mt_constraints_gather(mt_constraints *by_thread, const mt_team *team);

/* NULL if nothing went that way. */
const mt_clock_route *mt_constraints_route(const mt_constraints *constraints, int32_t from,
                                           int32_t to);
void mt_constraints_free(mt_constraints *constraints);

#endif
