#include <stdlib.h>
#include <string.h>

#include "timeline/merge.h"

enum { SPARE_POINTS = 16 };
#define MOST_BLOCKED_NS (INT64_C(1) << 61)

static int compare_points(const void *left, const void *right)
{
    const mt_bound *a = left, *b = right;
    return a->cause_ns != b->cause_ns ? MT_ORDER(a->cause_ns, b->cause_ns)
                                      : MT_ORDER(a->delay_ns, b->delay_ns);
}

/* Whether b lies on or above the line from a to c. */
static bool is_above(mt_bound a, mt_bound b, mt_bound c)
{
    return (__int128)(b.delay_ns - a.delay_ns) * (c.cause_ns - a.cause_ns) >=
           (__int128)(c.delay_ns - a.delay_ns) * (b.cause_ns - a.cause_ns);
}

static void prune(mt_route *route)
{
    mt_bound *points = route->points.rows;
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

static mt_status add_point(mt_route *route, mt_bound point)
{
    const mt_bound *points = route->points.rows;
    /* Points mostly come in time order, and then most are dropped here without a sort. */
    for (size_t n; (n = route->points.count) > route->hull_count && n > 1; route->points.count--)
        if (points[n - 2].cause_ns >= points[n - 1].cause_ns ||
            points[n - 1].cause_ns >= point.cause_ns ||
            !is_above(points[n - 2], points[n - 1], point))
            break;
    mt_bound *added = mt_array_push(&route->points);
    if (!added)
        return mt_fail_memory();
    *added = point;
    if (route->points.count >= 2 * route->hull_count + SPARE_POINTS)
        prune(route);
    return MT_OK;
}

static mt_status add_points(mt_bounds *bounds, mt_route_facts facts, const mt_bound *points,
                            size_t count)
{
    mt_ledger_entry *entry =
        mt_ledger_at(&bounds->index, (mt_ledger_key){.c = facts.from, .d = facts.to});
    if (!entry)
        return mt_fail_memory();
    if (entry->sums[0] == 0) {
        mt_route *added = mt_array_push(&bounds->routes);
        if (!added)
            return mt_fail_memory();
        added->facts = (mt_route_facts){facts.from, facts.to, .shortest_ns = INT64_MAX};
        entry->sums[0] = (int64_t)bounds->routes.count;
    }
    mt_route *route = &bounds->routes.rows[entry->sums[0] - 1];
    route->facts.calls += facts.calls;
    route->facts.blocked_ns = MIN(route->facts.blocked_ns + facts.blocked_ns, MOST_BLOCKED_NS);
    route->facts.shortest_ns = MIN(route->facts.shortest_ns, facts.shortest_ns);
    for (size_t i = 0; i < count; i++)
        MT_TRY(add_point(route, points[i]));
    return MT_OK;
}

mt_status mt_bounds_add(mt_bounds *bounds, int32_t from, int32_t to, int64_t cause_ns,
                        int64_t effect_ns, int64_t blocked_ns)
{
    return add_points(bounds, (mt_route_facts){from, to, 1, blocked_ns, blocked_ns},
                      &(mt_bound){cause_ns, effect_ns - cause_ns}, 1);
}

void mt_bounds_free(mt_bounds *bounds)
{
    for (size_t i = 0; i < bounds->routes.count; i++)
        free(bounds->routes.rows[i].points.rows);
    free(bounds->routes.rows);
    free(bounds->index.slots);
    *bounds = (mt_bounds){0};
}

mt_status mt_bounds_absorb(mt_bounds *bounds, mt_bounds *other)
{
    for (size_t i = 0; i < other->routes.count; i++) {
        const mt_route *route = &other->routes.rows[i];
        MT_TRY(add_points(bounds, route->facts, route->points.rows, route->points.count));
    }
    mt_bounds_free(other);
    return MT_OK;
}

const mt_route *mt_bounds_route(const mt_bounds *bounds, int32_t from, int32_t to)
{
    const mt_ledger_entry *entry =
        mt_ledger_find(&bounds->index, (mt_ledger_key){.c = from, .d = to});
    return entry ? &bounds->routes.rows[entry->sums[0] - 1] : NULL;
}

/* Between processes, each route is this and then its points. */
typedef struct {
    mt_route_facts facts;
    uint64_t count;
} route_head;

static mt_status write_routes(void *context, int64_t process, mt_bytes *bytes)
{
    const mt_bounds *bounds = context;
    if (process == 0)
        return MT_OK;
    for (size_t i = 0; i < bounds->routes.count; i++)
        bytes->size += sizeof(route_head) + bounds->routes.rows[i].points.count * sizeof(mt_bound);
    char *out = bytes->data = malloc(bytes->size + 1);
    if (!out)
        return mt_fail_memory();
    for (size_t i = 0; i < bounds->routes.count; i++) {
        const mt_route *route = &bounds->routes.rows[i];
        out = mempcpy(out, &(route_head){route->facts, route->points.count}, sizeof(route_head));
        out = mempcpy(out, route->points.rows, route->points.count * sizeof(mt_bound));
    }
    return MT_OK;
}

static mt_status read_routes(void *context, int64_t process, mt_bytes bytes)
{
    (void)process;
    for (size_t at = 0; at < bytes.size;) {
        const route_head *head = (const route_head *)((char *)bytes.data + at);
        MT_TRY(add_points(context, head->facts, (const mt_bound *)(head + 1), head->count));
        at += sizeof *head + head->count * sizeof(mt_bound);
    }
    return MT_OK;
}

static int compare_routes(const void *left, const void *right)
{
    const mt_route_facts *a = left, *b = right;
    return MT_ORDER(mt_pair(a->from, a->to), mt_pair(b->from, b->to));
}

mt_status mt_bounds_gather(mt_bounds *bounds, const mt_team *team)
{
    MT_TRY(mt_team_map(team, NULL, team->processes, write_routes, read_routes, bounds));
    MT_SORT(&bounds->routes, compare_routes);
    for (size_t i = 0; i < bounds->routes.count; i++) {
        mt_route *route = &bounds->routes.rows[i];
        prune(route);
        mt_ledger_key key = {.c = route->facts.from, .d = route->facts.to};
        mt_ledger_find(&bounds->index, key)->sums[0] = (int64_t)i + 1;
    }
    return MT_OK;
}

typedef MT_ARRAY(mt_stay) stay_list;

static mt_status bound_by_stay(mt_bounds *bounds, const mt_stay *cause, const mt_stay *effect)
{
    if (cause->node == effect->node || !cause->gives || !effect->takes)
        return MT_OK;
    return mt_bounds_add(bounds, cause->node, effect->node, cause->enter_ns, effect->leave_ns,
                         effect->leave_ns - effect->enter_ns);
}

/* Pairs every member with one of them: the root, or else the one that stayed shortest. That one
 * came last, so its entry is the tightest bound on the others' leaving. */
static mt_status bound_by_instance(mt_bounds *bounds, const stay_list *stays)
{
    const mt_stay *hub = NULL;
    size_t givers = 0, takers = 0;
    for (size_t i = 0; i < stays->count; i++) {
        givers += stays->rows[i].gives;
        takers += stays->rows[i].takes;
    }
    for (size_t i = 0; i < stays->count; i++) {
        const mt_stay *stay = &stays->rows[i];
        if ((givers < takers ? stay->gives : stay->takes) &&
            (!hub || stay->leave_ns - stay->enter_ns < hub->leave_ns - hub->enter_ns))
            hub = stay;
    }
    for (size_t i = 0; hub && i < stays->count; i++) {
        MT_TRY(bound_by_stay(bounds, hub, &stays->rows[i]));
        MT_TRY(bound_by_stay(bounds, &stays->rows[i], hub));
    }
    return MT_OK;
}

static mt_status bound_by_inbox(mt_bounds *bounds, mt_inbox *inbox, stay_list *stays)
{
    for (const mt_stay *stay; (stay = mt_inbox_next(inbox));) {
        if (stays->count && stays->rows[0].instance != stay->instance) {
            MT_TRY(bound_by_instance(bounds, stays));
            stays->count = 0;
        }
        mt_stay *kept = mt_array_push(stays);
        if (!kept)
            return mt_fail_memory();
        *kept = *stay;
    }
    return bound_by_instance(bounds, stays);
}

mt_status mt_merge_bound_by_stays(mt_merge *merge, mt_desk *desk, int32_t bucket)
{
    mt_inbox inbox = mt_inbox_open(&merge->mail[MT_MAIL_STAYS], bucket);
    stay_list stays = {0};
    mt_status status = bound_by_inbox(&desk->bounds, &inbox, &stays);
    free(stays.rows);
    mt_inbox_close(&inbox);
    return status;
}
