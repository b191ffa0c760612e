#include "timeline/clocks/constraints.h"

#include <string.h>

#include "base/rows.h"

enum { SPARE_POINTS = 16 };
#define MOST_BLOCKED_NS (INT64_C(1) << 61)

static int compare_points(const void *left, const void *right)
{
    const mt_constraint *a = left, *b = right;
    return a->cause_ns != b->cause_ns ? MT_ORDER(a->cause_ns, b->cause_ns)
                                      : MT_ORDER(a->delay_ns, b->delay_ns);
}

/* Whether b lies on or above the line from a to c. */
static bool is_above(mt_constraint a, mt_constraint b, mt_constraint c)
{
    return (__int128)(b.delay_ns - a.delay_ns) * (c.cause_ns - a.cause_ns) >=
           (__int128)(c.delay_ns - a.delay_ns) * (b.cause_ns - a.cause_ns);
}

static void prune(mt_clock_route *route)
{
    mt_constraint *points = route->points.rows;
    size_t kept = 0;
    qsort(points, route->points.count, sizeof *points, compare_points);
    for (size_t i = 0; i < route->points.count; i++) {
        if (kept > 0 && points[kept - 1].cause_ns == points[i].cause_ns)
            continue;
        while (kept > 1 && is_above(points[kept - 2], points[kept - 1], points[i]))
            kept--;
        points[kept++] = points[i];
    }
    route->points.count = route->hull_count = kept;
}

static mt_status add_point(mt_clock_route *route, mt_constraint point)
{
    const mt_constraint *points = route->points.rows;
    /* Points mostly come in time order, and then most are dropped here without a sort. */
    for (size_t n; (n = route->points.count) > route->hull_count && n > 1; route->points.count--)
        if (points[n - 2].cause_ns >= points[n - 1].cause_ns ||
            points[n - 1].cause_ns >= point.cause_ns ||
            !is_above(points[n - 2], points[n - 1], point))
            break;
    if (!mt_array_reserve(&route->points, route->points.count))
        return mt_fail_memory();
    route->points.rows[route->points.count++] = point;
    if (route->points.count >= 2 * route->hull_count + SPARE_POINTS)
        prune(route);
    return MT_OK;
}

static mt_clock_route *add_route(mt_constraints *constraints, int32_t from, int32_t to)
{
    if (!mt_array_reserve(&constraints->routes, constraints->routes.count))
        return NULL;
    mt_clock_route_index *index = mt_hash_at(&constraints->index, {from, to});
    if (!index)
        return NULL;
    index->row = constraints->routes.count++;
    constraints->routes.rows[index->row] =
        (mt_clock_route){.facts = {from, to, .shortest_ns = INT64_MAX}};
    return &constraints->routes.rows[index->row];
}

static inline mt_status add_points(mt_constraints *constraints, mt_clock_route_facts facts,
                                   const mt_constraint *points, size_t count)
{
    const mt_clock_route_index *index = mt_hash_find(&constraints->index, {facts.from, facts.to});
    mt_clock_route *route = index ? &constraints->routes.rows[index->row]
                                  : add_route(constraints, facts.from, facts.to);
    if (!route)
        return mt_fail_memory();
    route->facts.calls += facts.calls;
    route->facts.blocked_ns = MIN(route->facts.blocked_ns + facts.blocked_ns, MOST_BLOCKED_NS);
    route->facts.shortest_ns = MIN(route->facts.shortest_ns, facts.shortest_ns);
    for (size_t i = 0; i < count; i++)
        MT_TRY(add_point(route, points[i]));
    return MT_OK;
}

mt_status mt_constraints_add(mt_constraints *constraints, int32_t from, int32_t to,
                             int64_t cause_ns, int64_t effect_ns, int64_t blocked_ns)
{
    return add_points(constraints, (mt_clock_route_facts){from, to, 1, blocked_ns, blocked_ns},
                      &(mt_constraint){cause_ns, effect_ns - cause_ns}, 1);
}

void mt_constraints_free(mt_constraints *constraints)
{
    for (size_t i = 0; i < constraints->routes.count; i++)
        free(constraints->routes.rows[i].points.rows);
    free(constraints->routes.rows);
    mt_hash_free(&constraints->index);
    *constraints = (mt_constraints){0};
}

/* Empties `other`. */
static mt_status absorb(mt_constraints *constraints, mt_constraints *other)
{
    for (size_t i = 0; i < other->routes.count; i++) {
        const mt_clock_route *route = &other->routes.rows[i];
        MT_TRY(add_points(constraints, route->facts, route->points.rows, route->points.count));
    }
    mt_constraints_free(other);
    return MT_OK;
}

const mt_clock_route *mt_constraints_route(const mt_constraints *constraints, int32_t from,
                                           int32_t to)
{
    const mt_clock_route_index *index = mt_hash_find(&constraints->index, {from, to});
    return index ? &constraints->routes.rows[index->row] : NULL;
}

/* Between processes, each route is this and then its points. */
typedef struct {
    mt_clock_route_facts facts;
    uint64_t count;
} route_head;

static mt_status write_routes(void *context, int64_t process, mt_bytes *bytes)
{
    const mt_constraints *constraints = context;
    if (process == 0)
        return MT_OK;
    for (size_t i = 0; i < constraints->routes.count; i++)
        bytes->size +=
            sizeof(route_head) + constraints->routes.rows[i].points.count * sizeof(mt_constraint);
    char *out = bytes->data = malloc(bytes->size + 1);
    if (!out)
        return mt_fail_memory();
    for (size_t i = 0; i < constraints->routes.count; i++) {
        const mt_clock_route *route = &constraints->routes.rows[i];
        out = mempcpy(out, &(route_head){route->facts, route->points.count}, sizeof(route_head));
        out = mempcpy(out, route->points.rows, route->points.count * sizeof(mt_constraint));
    }
    return MT_OK;
}

static mt_status read_routes(void *context, int64_t process, mt_bytes bytes)
{
    (void)process;
    for (size_t at = 0; at < bytes.size;) {
        const route_head *head = (const route_head *)((char *)bytes.data + at);
        MT_TRY(add_points(context, head->facts, (const mt_constraint *)(head + 1), head->count));
        at += sizeof *head + head->count * sizeof(mt_constraint);
    }
    return MT_OK;
}

static int compare_routes(const void *left, const void *right)
{
    const mt_clock_route_facts *a = left, *b = right;
    return a->from != b->from ? MT_ORDER(a->from, b->from) : MT_ORDER(a->to, b->to);
}

mt_status mt_constraints_gather(mt_constraints *by_thread, const mt_team *team)
{
    mt_constraints *constraints = &by_thread[0];
    mt_status status = MT_OK;
    for (int32_t thread = 1; status == MT_OK && thread < team->threads; thread++)
        status = absorb(constraints, &by_thread[thread]);
    MT_TRY(mt_team_agree(team, status));
    MT_TRY(mt_team_map(team, NULL, team->processes, write_routes, read_routes, constraints));
    MT_SORT(&constraints->routes, compare_routes);
    for (size_t i = 0; i < constraints->routes.count; i++) {
        mt_clock_route *route = &constraints->routes.rows[i];
        prune(route);
        mt_clock_route_index *index =
            mt_hash_find(&constraints->index, {route->facts.from, route->facts.to});
        if (index)
            index->row = i;
    }
    return MT_OK;
}
