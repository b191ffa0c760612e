/* Fits each node's clock so that no effect comes before its cause.
 *
 * Pairs of nodes that talked both ways are fitted one by one, and the best of them are joined into
 * trees. Bounds that the trees left out, as in a ring that runs one way, are then enforced: by
 * offsets alone if that is enough, else by projecting onto each broken bound in turn. */
#include <math.h>
#include <stdlib.h>

#include "timeline/merge.h"

#define MOST_DRIFT 1e-3       /* quartz is good to 1e-4 */
#define TOLERANCE_NS 0.5      /* times are whole nanoseconds */
#define SMALLEST_WIDTH_NS 1e3 /* narrower pairs are no better for a tree */
#define MOST_PRIOR_NS 1e17    /* real-time clocks that are further apart are brought this near */
enum { SEARCH_STEPS = 64, MOST_PROJECTIONS = 20000, MOST_POINT_VISITS = 200000000 };

/* time = offset_ns + rate * (node time - anchor_ns) */
typedef struct {
    bool is_known, is_placed;
    int64_t anchor_ns, epoch_offset_ns;
    double offset_ns, rate;
    double later_ns, earlier_ns; /* how far it could move before it broke a bound */
} node_fit;

typedef struct {
    const mt_bounds *bounds;
    node_fit *nodes;
    int32_t node_count, reference;
    double run_ns;
    size_t most_passes;
    bool priors_fit; /* the real-time clocks, as they are, break no bound */
} fit;

/* Both routes of a pair, in the plane of x, the time of node a, and y, b's time minus a's. The line
 * of the true clocks lies below the points from a to b, and above those from b to a. */
typedef struct {
    const fit *whole;
    const mt_route *there, *back;
} node_pair;

static double cause_ns(const fit *whole, const mt_route *route, size_t i)
{
    return (double)(route->points.rows[i].cause_ns - whole->nodes[route->facts.from].anchor_ns);
}

static double effect_ns(const fit *whole, const mt_route *route, size_t i)
{
    const mt_bound *point = &route->points.rows[i];
    return (double)(point->cause_ns + point->delay_ns - whole->nodes[route->facts.to].anchor_ns);
}

static double x_of(const node_pair *pair, const mt_route *route, size_t i)
{
    return (route == pair->there ? cause_ns : effect_ns)(pair->whole, route, i);
}

static double y_of(const node_pair *pair, const mt_route *route, size_t i)
{
    double delay_ns = effect_ns(pair->whole, route, i) - cause_ns(pair->whole, route, i);
    return route == pair->there ? delay_ns : -delay_ns;
}

/* The intercept of the line of that slope which touches the route's points. */
static double limit_ns(const node_pair *pair, const mt_route *route, double slope)
{
    double sign = route == pair->there ? 1 : -1, limit = INFINITY;
    for (size_t i = 0; i < route->points.count; i++)
        limit = fmin(limit, sign * (y_of(pair, route, i) - slope * x_of(pair, route, i)));
    return sign * limit;
}

static double width_ns(const node_pair *pair, double slope)
{
    return limit_ns(pair, pair->there, slope) - limit_ns(pair, pair->back, slope);
}

/* The width is concave in the slope. */
static double widest_slope(const node_pair *pair)
{
    double low = -MOST_DRIFT, high = MOST_DRIFT;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double third = (high - low) / 3;
        if (width_ns(pair, low + third) < width_ns(pair, high - third))
            low += third;
        else
            high -= third;
    }
    return (low + high) / 2;
}

/* The slope nearest to `wanted` that breaks no bound, given the widest. */
static double nearest_slope(const node_pair *pair, double wanted, double widest)
{
    if (width_ns(pair, wanted) >= 0)
        return wanted;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double middle = (wanted + widest) / 2;
        *(width_ns(pair, middle) >= 0 ? &widest : &wanted) = middle;
    }
    return widest;
}

static double span_ns(const node_pair *pair, const mt_route *route)
{
    return x_of(pair, route, route->points.count - 1) - x_of(pair, route, 0);
}

/* The slope of the hull's middle edge: the line that runs closest along the route's points. */
static double hull_slope(const node_pair *pair, const mt_route *route)
{
    double middle = x_of(pair, route, 0) + span_ns(pair, route) / 2;
    for (size_t i = 1; i < route->points.count; i++) {
        double run = x_of(pair, route, i) - x_of(pair, route, i - 1);
        double rise = y_of(pair, route, i) - y_of(pair, route, i - 1);
        if (x_of(pair, route, i) >= middle)
            return fabs(rise) < MOST_DRIFT * run ? rise / run : 0;
    }
    return 0;
}

/* Whether the effects were mostly waited for, which makes this side of the gap the true one. */
static bool is_tight(const mt_route *route, double width)
{
    return (double)route->facts.blocked_ns / (double)route->facts.calls >= width / 2;
}

static double prior_offset_ns(const fit *whole, int32_t node)
{
    const node_fit *own = &whole->nodes[node], *reference = &whole->nodes[whole->reference];
    double apart_ns = (double)((__int128)own->anchor_ns + own->epoch_offset_ns -
                               reference->anchor_ns - reference->epoch_offset_ns);
    return fmax(-MOST_PRIOR_NS, fmin(apart_ns, MOST_PRIOR_NS));
}

/* y = intercept_ns + slope * x */
typedef struct {
    double intercept_ns, slope;
} line;

static line fit_pair(const node_pair *pair)
{
    double widest = widest_slope(pair);
    bool drift_is_bounded = width_ns(pair, -MOST_DRIFT) < 0 && width_ns(pair, MOST_DRIFT) < 0;
    double slope = drift_is_bounded ? widest : nearest_slope(pair, 0, widest);
    double width = width_ns(pair, slope);
    bool there_is_tight = is_tight(pair->there, width), back_is_tight = is_tight(pair->back, width);
    if (there_is_tight != back_is_tight) {
        const mt_route *tight = there_is_tight ? pair->there : pair->back;
        const mt_route *loose = there_is_tight ? pair->back : pair->there;
        slope = nearest_slope(pair, hull_slope(pair, tight), widest);
        double latency_ns = fmin(width_ns(pair, slope) / 2, (double)loose->facts.shortest_ns);
        return (line){limit_ns(pair, tight, slope) + (there_is_tight ? -latency_ns : latency_ns),
                      slope};
    }
    double prior_ns = prior_offset_ns(pair->whole, pair->there->facts.from) -
                      prior_offset_ns(pair->whole, pair->there->facts.to);
    if (!there_is_tight && prior_ns <= limit_ns(pair, pair->there, 0) &&
        prior_ns >= limit_ns(pair, pair->back, 0))
        return (line){prior_ns, 0};
    return (line){limit_ns(pair, pair->back, slope) + width / 2, slope};
}

/* Offers the node's pairs to the tree: narrow ones first, and those that cover much of the run. */
static mt_status offer_pairs(const fit *whole, mt_heap *offers, const size_t *first_routes,
                             int32_t node)
{
    for (size_t i = first_routes[node]; i < first_routes[node + 1]; i++) {
        mt_route *there = &whole->bounds->routes.rows[i];
        node_pair pair = {whole, there, mt_bounds_route(whole->bounds, there->facts.to, node)};
        if (!pair.back || whole->nodes[there->facts.to].is_placed)
            continue;
        double covered_ns = fmin(span_ns(&pair, there), span_ns(&pair, pair.back));
        double cost = (fabs(width_ns(&pair, widest_slope(&pair))) + SMALLEST_WIDTH_NS) *
                      whole->run_ns / (fabs(covered_ns) + 1);
        if (!mt_heap_push(offers, (mt_heap_entry){(int64_t)(1e6 * log(cost)), (int64_t)i, there}))
            return mt_fail_memory();
    }
    return MT_OK;
}

static mt_status grow_tree(const fit *whole, mt_heap *offers, const size_t *first_routes,
                           int32_t root)
{
    whole->nodes[root].is_placed = true;
    MT_TRY(offer_pairs(whole, offers, first_routes, root));
    while (offers->count) {
        const mt_route *there = offers->rows[0].item;
        mt_heap_pop(offers);
        const node_fit *a = &whole->nodes[there->facts.from];
        node_fit *b = &whole->nodes[there->facts.to];
        if (b->is_placed)
            continue;
        const mt_route *back = mt_bounds_route(whole->bounds, there->facts.to, there->facts.from);
        line fitted = fit_pair(&(node_pair){whole, there, back});
        b->rate = a->rate / (1 + fitted.slope);
        b->offset_ns = a->offset_ns - b->rate * fitted.intercept_ns;
        b->is_placed = true;
        MT_TRY(offer_pairs(whole, offers, first_routes, there->facts.to));
    }
    return MT_OK;
}

static mt_status grow_trees(const fit *whole)
{
    size_t *first_routes = calloc((size_t)whole->node_count + 1, sizeof *first_routes);
    if (!first_routes)
        return mt_fail_memory();
    for (size_t i = 0; i < whole->bounds->routes.count; i++)
        first_routes[whole->bounds->routes.rows[i].facts.from + 1]++;
    for (int32_t node = 0; node < whole->node_count; node++)
        first_routes[node + 1] += first_routes[node];
    mt_heap offers = {0};
    mt_status status = MT_OK;
    for (int32_t node = 0; status == MT_OK && node < whole->node_count; node++)
        if (!whole->nodes[node].is_placed)
            status = grow_tree(whole, &offers, first_routes, node);
    free(offers.rows);
    free(first_routes);
    return status;
}

static double point_slack_ns(const fit *whole, const mt_route *route, size_t i)
{
    const node_fit *from = &whole->nodes[route->facts.from], *to = &whole->nodes[route->facts.to];
    return to->offset_ns + to->rate * effect_ns(whole, route, i) -
           (from->offset_ns + from->rate * cause_ns(whole, route, i));
}

static double slack_ns(const fit *whole, const mt_route *route)
{
    double slack = INFINITY;
    for (size_t i = 0; i < route->points.count; i++)
        slack = fmin(slack, point_slack_ns(whole, route, i));
    return slack;
}

static double violation_ns(const fit *whole)
{
    double worst_ns = 0;
    for (size_t i = 0; i < whole->bounds->routes.count; i++)
        worst_ns = fmax(worst_ns, -slack_ns(whole, &whole->bounds->routes.rows[i]));
    return worst_ns;
}

/* Bellman and Ford's rule: if offsets alone can do it, one pass a node is enough. */
static bool delay_effects(const fit *whole)
{
    bool moved = true;
    for (size_t pass = 0; moved && pass <= MIN((size_t)whole->node_count, whole->most_passes);
         pass++) {
        moved = false;
        for (size_t i = 0; i < whole->bounds->routes.count; i++) {
            const mt_route *route = &whole->bounds->routes.rows[i];
            double slack = slack_ns(whole, route);
            if (slack < -TOLERANCE_NS) {
                whole->nodes[route->facts.to].offset_ns -= slack;
                moved = true;
            }
        }
    }
    return !moved;
}

/* Moves the clock at one moment, and turns it about the middle of the run. */
static void nudge(const fit *whole, node_fit *node, double at_ns, double by_ns)
{
    double half_ns = whole->run_ns / 2, lever = (at_ns - half_ns) / half_ns;
    double shift_ns = by_ns / (1 + lever * lever);
    double rate =
        fmax(1 - MOST_DRIFT, fmin(node->rate + shift_ns * lever / half_ns, 1 + MOST_DRIFT));
    node->offset_ns += shift_ns - (rate - node->rate) * half_ns;
    node->rate = rate;
}

/* Overshooting ends up inside the bounds if there is room. If there is none, as when a clock's rate
 * changed in mid-run, ever smaller steps settle where the damage is shared. */
static void project(const fit *whole)
{
    size_t passes = MIN(whole->most_passes, MOST_PROJECTIONS);
    bool moved = true;
    for (size_t pass = 0; moved && pass < passes; pass++) {
        double step = 0.9 * fmin(1, 2 * (1 - (double)pass / (double)passes));
        moved = false;
        for (size_t r = 0; r < whole->bounds->routes.count; r++) {
            const mt_route *route = &whole->bounds->routes.rows[r];
            for (size_t i = 0; i < route->points.count; i++) {
                double slack = point_slack_ns(whole, route, i);
                if (slack >= -TOLERANCE_NS)
                    continue;
                nudge(whole, &whole->nodes[route->facts.to], effect_ns(whole, route, i),
                      -slack * step);
                nudge(whole, &whole->nodes[route->facts.from], cause_ns(whole, route, i),
                      slack * step);
                moved = true;
            }
        }
    }
}

/* The shortest paths to and from the reference, by the routes' slack. */
static void find_freedom(const fit *whole)
{
    bool moved = true;
    whole->nodes[whole->reference].earlier_ns = whole->nodes[whole->reference].later_ns = 0;
    for (size_t pass = 0; moved && pass < whole->most_passes; pass++) {
        moved = false;
        for (size_t i = 0, count = whole->bounds->routes.count; i < count; i++) {
            const mt_route *route = &whole->bounds->routes.rows[pass % 2 ? count - 1 - i : i];
            node_fit *from = &whole->nodes[route->facts.from], *to = &whole->nodes[route->facts.to];
            double slack = fmax(slack_ns(whole, route), 0);
            moved |= from->earlier_ns + slack < to->earlier_ns;
            moved |= to->later_ns + slack < from->later_ns;
            to->earlier_ns = fmin(to->earlier_ns, from->earlier_ns + slack);
            from->later_ns = fmin(from->later_ns, to->later_ns + slack);
        }
    }
}

static void start_fit(fit *whole, const mt_merge *merge)
{
    size_t points = 1;
    for (size_t i = 0; i < whole->bounds->routes.count; i++)
        points += whole->bounds->routes.rows[i].points.count;
    whole->most_passes = MAX(MOST_POINT_VISITS / points, 8);
    for (int32_t rank = 0; rank < merge->rank_count; rank++) {
        const mt_rank_facts *facts = &merge->ranks[rank];
        if (!facts->has_clock)
            continue;
        whole->run_ns = fmax(whole->run_ns, (double)(facts->end_ns - facts->start_ns));
        if (!whole->nodes[facts->node].is_known)
            whole->nodes[facts->node] = (node_fit){.is_known = true,
                                                   .anchor_ns = facts->start_ns,
                                                   .epoch_offset_ns = facts->epoch_offset_ns};
    }
    while (whole->reference + 1 < whole->node_count && !whole->nodes[whole->reference].is_known)
        whole->reference++;
    for (int32_t node = 0; node < whole->node_count; node++) {
        node_fit *own = &whole->nodes[node];
        own->offset_ns = own->is_known ? prior_offset_ns(whole, node) : 0;
        own->rate = 1;
        own->earlier_ns = own->later_ns = INFINITY;
    }
}

static int64_t whole_ns(double ns)
{
    return llround(fmax(-4 * MOST_PRIOR_NS, fmin(ns, 4 * MOST_PRIOR_NS)));
}

static mt_node_clock clock_of(const fit *whole, int32_t node, int64_t violated_ns)
{
    const node_fit *own = &whole->nodes[node], *reference = &whole->nodes[whole->reference];
    double offset_ns = (own->offset_ns - reference->offset_ns) / reference->rate;
    double moved_ns = offset_ns - prior_offset_ns(whole, node);
    double drift = own->rate / reference->rate - 1;
    double doubt_ns =
        own == reference ? 0 : fmax(own->earlier_ns, own->later_ns) + (double)violated_ns;
    if (whole->priors_fit)
        doubt_ns = fmax(doubt_ns, fmax(fabs(moved_ns), fabs(moved_ns + drift * whole->run_ns)));
    return (mt_node_clock){own->anchor_ns, whole_ns(offset_ns), drift, whole_ns(moved_ns),
                           isinf(doubt_ns) ? -1 : whole_ns(doubt_ns)};
}

/* Job time runs at the reference's rate, from the first rank's start. */
static void give_clocks(const fit *whole, mt_merge *merge)
{
    mt_timeline_totals *totals = &merge->result->totals;
    mt_node_clock *clocks = merge->result->clocks.rows;
    double violation = violation_ns(whole);
    totals->clock_violation_ns = violation > TOLERANCE_NS ? whole_ns(ceil(violation)) : 0;
    for (int32_t node = 0; node < whole->node_count; node++) {
        clocks[node] = (mt_node_clock){.uncertainty_ns = -1};
        if (!whole->nodes[node].is_known)
            continue;
        clocks[node] = clock_of(whole, node, totals->clock_violation_ns);
        int64_t doubt_ns = clocks[node].uncertainty_ns, *most_ns = &totals->clock_uncertainty_ns;
        *most_ns = doubt_ns < 0 || *most_ns < 0 ? -1 : MAX(*most_ns, doubt_ns);
    }
    int64_t origin_ns = INT64_MAX;
    for (int32_t rank = 0; rank < merge->rank_count; rank++)
        if (merge->ranks[rank].has_clock)
            origin_ns = MIN(origin_ns, mt_merge_start_ns(merge, rank));
    for (int32_t node = 0; node < whole->node_count; node++)
        clocks[node].anchor_job_ns -= whole->nodes[node].is_known ? origin_ns : 0;
}

mt_status mt_merge_fit_clocks(mt_merge *merge, mt_bounds *bounds)
{
    fit whole = {bounds, calloc((size_t)merge->node_count, sizeof(node_fit)), merge->node_count,
                 .run_ns = 1};
    if (!whole.nodes)
        return mt_fail_memory();
    start_fit(&whole, merge);
    whole.priors_fit = violation_ns(&whole) <= TOLERANCE_NS;
    mt_status status = grow_trees(&whole);
    if (status == MT_OK) {
        if (!delay_effects(&whole))
            project(&whole);
        find_freedom(&whole);
        give_clocks(&whole, merge);
    }
    free(whole.nodes);
    return status;
}
