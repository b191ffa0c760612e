/* Pairs of nodes that talked both ways are fitted one by one, and the best of them are joined into
 * trees. Constraints that the trees left out, as in a ring that runs one way, are then enforced: by
 * offsets alone if that is enough, else by projecting onto each broken one in turn.
 *
 * What the constraints leave open comes from the real-time clocks, as far as they can be believed:
 * ranks return from MPI_Init together. */
#include "timeline/clocks/fit.h"

#include <math.h>

#include "base/heap.h"
#include "base/rows.h"
#include "timeline/clocks/node_pair.h"

#define TOLERANCE_NS 0.5      /* times are whole nanoseconds */
#define SMALLEST_WIDTH_NS 1e3 /* narrower pairs are no better for a tree */
#define MOST_OFFSET_NS 4e17   /* keeps sums of times within 64 bits */
enum { MOST_START_SPREAD_NS = 500000000, MOST_PROJECTIONS = 20000, MOST_POINT_VISITS = 200000000 };

/* time = offset_ns + rate * (node time - anchor_ns) */
typedef struct {
    bool is_known, is_placed;
    int64_t anchor_ns;    /* its first rank's start */
    int64_t real_time_ns; /* the anchor by the real-time clocks, since the reference's */
    double offset_ns, rate;
    double later_ns, earlier_ns;       /* how far it could move before it broke a constraint */
    MT_ARRAY(mt_clock_route *) routes; /* from it, and those to it that have no way back */
} node_fit;

typedef struct {
    const mt_constraints *constraints;
    node_fit *nodes;
    int32_t node_count, reference;
    double run_ns;
    size_t most_passes;
    bool real_time_fits; /* all real-time clocks are believed, and break no constraint */
} fit;

static double cause_ns(const fit *whole, const mt_clock_route *route, size_t i)
{
    return (double)(route->points.rows[i].cause_ns - whole->nodes[route->facts.from].anchor_ns);
}

static double effect_ns(const fit *whole, const mt_clock_route *route, size_t i)
{
    const mt_constraint *point = &route->points.rows[i];
    return (double)(point->cause_ns + point->delay_ns - whole->nodes[route->facts.to].anchor_ns);
}

static bool is_believed(const node_fit *node)
{
    return node->real_time_ns >= -MOST_START_SPREAD_NS &&
           node->real_time_ns <= MOST_START_SPREAD_NS;
}

static double guessed_offset_ns(const node_fit *node)
{
    return is_believed(node) ? (double)node->real_time_ns : 0;
}

static mt_node_pair pair_of(const fit *whole, int32_t a, int32_t b)
{
    return (mt_node_pair){mt_constraints_route(whole->constraints, a, b),
                          mt_constraints_route(whole->constraints, b, a), whole->nodes[a].anchor_ns,
                          whole->nodes[b].anchor_ns,
                          guessed_offset_ns(&whole->nodes[a]) -
                              guessed_offset_ns(&whole->nodes[b])};
}

/* Narrow pairs come first, and those that cover much of the run. One-way traffic comes last, and
 * counts only in place of a real-time clock. */
static bool rate_pair(const fit *whole, int32_t a, int32_t b, int64_t *cost)
{
    mt_node_pair pair = pair_of(whole, a, b);
    if (!pair.there || !pair.back) {
        *cost = INT64_MAX;
        return !(is_believed(&whole->nodes[a]) && is_believed(&whole->nodes[b])) &&
               mt_node_pair_fit_one_way(&pair, &(mt_line){0, 0});
    }
    *cost = (int64_t)(1e6 * log((fabs(mt_node_pair_width_ns(&pair)) + SMALLEST_WIDTH_NS) *
                                whole->run_ns / (fabs(mt_node_pair_covered_ns(&pair)) + 1)));
    return true;
}

static mt_status place(const fit *whole, mt_heap *offers, int32_t node)
{
    whole->nodes[node].is_placed = true;
    MT_EACH (route, &whole->nodes[node].routes) {
        const mt_clock_route_facts *ends = &(*route)->facts;
        int32_t other = ends->from == node ? ends->to : ends->from;
        mt_heap_entry offer = {0, *route - whole->constraints->routes.rows, *route};
        if (!whole->nodes[other].is_placed && rate_pair(whole, node, other, &offer.key) &&
            !mt_heap_push(offers, offer))
            return mt_fail_memory();
    }
    return MT_OK;
}

static void fit_against(const fit *whole, int32_t placed, int32_t node)
{
    const node_fit *a = &whole->nodes[placed];
    node_fit *b = &whole->nodes[node];
    mt_node_pair pair = pair_of(whole, placed, node);
    mt_line line = {0, 0};
    if (pair.there && pair.back)
        line = mt_node_pair_fit(&pair);
    else
        mt_node_pair_fit_one_way(&pair, &line);
    b->rate = a->rate / (1 + line.slope);
    b->offset_ns = a->offset_ns - b->rate * line.intercept_ns;
}

static mt_status grow_tree(const fit *whole, mt_heap *offers, int32_t root)
{
    MT_TRY(place(whole, offers, root));
    while (offers->count) {
        const mt_clock_route_facts *ends = &((const mt_clock_route *)offers->rows[0].item)->facts;
        mt_heap_pop(offers);
        bool is_outward = whole->nodes[ends->from].is_placed;
        int32_t node = is_outward ? ends->to : ends->from;
        if (whole->nodes[node].is_placed)
            continue;
        fit_against(whole, is_outward ? ends->from : ends->to, node);
        MT_TRY(place(whole, offers, node));
    }
    return MT_OK;
}

static mt_status list_routes(const fit *whole)
{
    MT_EACH (route, &whole->constraints->routes) {
        int32_t from = route->facts.from, to = route->facts.to;
        MT_TRY(MT_APPEND(&whole->nodes[from].routes, route));
        if (!mt_constraints_route(whole->constraints, to, from))
            MT_TRY(MT_APPEND(&whole->nodes[to].routes, route));
    }
    return MT_OK;
}

static mt_status grow_trees(const fit *whole)
{
    mt_heap offers = {0};
    mt_status status = list_routes(whole);
    for (int32_t node = 0; status == MT_OK && node < whole->node_count; node++)
        if (!whole->nodes[node].is_placed)
            status = grow_tree(whole, &offers, node);
    for (int32_t node = 0; node < whole->node_count; node++)
        free(whole->nodes[node].routes.rows);
    free(offers.rows);
    return status;
}

static double point_slack_ns(const fit *whole, const mt_clock_route *route, size_t i)
{
    const node_fit *from = &whole->nodes[route->facts.from], *to = &whole->nodes[route->facts.to];
    return to->offset_ns + to->rate * effect_ns(whole, route, i) -
           (from->offset_ns + from->rate * cause_ns(whole, route, i));
}

static double slack_ns(const fit *whole, const mt_clock_route *route)
{
    double slack = INFINITY;
    for (size_t i = 0; i < route->points.count; i++)
        slack = fmin(slack, point_slack_ns(whole, route, i));
    return slack;
}

static double violation_ns(const fit *whole)
{
    double worst_ns = 0;
    for (size_t i = 0; i < whole->constraints->routes.count; i++)
        worst_ns = fmax(worst_ns, -slack_ns(whole, &whole->constraints->routes.rows[i]));
    return worst_ns;
}

/* Bellman and Ford's rule: if offsets alone can do it, one pass a node is enough. */
static bool delay_effects(const fit *whole)
{
    bool moved = true;
    for (size_t pass = 0; moved && pass <= MIN((size_t)whole->node_count, whole->most_passes);
         pass++) {
        moved = false;
        for (size_t i = 0; i < whole->constraints->routes.count; i++) {
            const mt_clock_route *route = &whole->constraints->routes.rows[i];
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
        fmax(1 - MT_MOST_DRIFT, fmin(node->rate + shift_ns * lever / half_ns, 1 + MT_MOST_DRIFT));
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
        for (size_t r = 0; r < whole->constraints->routes.count; r++) {
            const mt_clock_route *route = &whole->constraints->routes.rows[r];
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
        for (size_t i = 0, count = whole->constraints->routes.count; i < count; i++) {
            const mt_clock_route *route =
                &whole->constraints->routes.rows[pass % 2 ? count - 1 - i : i];
            node_fit *from = &whole->nodes[route->facts.from], *to = &whole->nodes[route->facts.to];
            double slack = fmax(slack_ns(whole, route), 0);
            moved |= from->earlier_ns + slack < to->earlier_ns;
            moved |= to->later_ns + slack < from->later_ns;
            to->earlier_ns = fmin(to->earlier_ns, from->earlier_ns + slack);
            from->later_ns = fmin(from->later_ns, to->later_ns + slack);
        }
    }
}

static void find_anchors(fit *whole, const mt_ranks *ranks)
{
    for (const mt_rank_facts *facts = ranks->facts; facts < ranks->facts + ranks->count; facts++) {
        if (!facts->has_clock)
            continue;
        whole->run_ns = fmax(whole->run_ns, (double)(facts->end_ns - facts->start_ns));
        if (!whole->nodes[facts->node].is_known)
            whole->nodes[facts->node] =
                (node_fit){.is_known = true,
                           .anchor_ns = facts->start_ns,
                           .real_time_ns = mt_plus(facts->start_ns, facts->epoch_offset_ns)};
    }
    while (whole->reference + 1 < whole->node_count && !whole->nodes[whole->reference].is_known)
        whole->reference++;
}

static void start_fit(fit *whole, const mt_ranks *ranks)
{
    size_t points = 1;
    MT_EACH (route, &whole->constraints->routes)
        points += route->points.count;
    whole->most_passes = MAX(MOST_POINT_VISITS / points, 8);
    find_anchors(whole, ranks);
    int64_t reference_ns = whole->nodes[whole->reference].real_time_ns;
    bool believes_all = true;
    for (node_fit *own = whole->nodes; own < whole->nodes + whole->node_count; own++) {
        own->real_time_ns = own->is_known ? mt_minus(own->real_time_ns, reference_ns) : 0;
        own->offset_ns = guessed_offset_ns(own);
        own->rate = 1;
        own->earlier_ns = own->later_ns = INFINITY;
        believes_all &= is_believed(own);
    }
    whole->real_time_fits = believes_all && violation_ns(whole) <= TOLERANCE_NS;
}

static int64_t whole_ns(double ns)
{
    return llround(fmax(-MOST_OFFSET_NS, fmin(ns, MOST_OFFSET_NS)));
}

static mt_node_clock clock_of(const fit *whole, int32_t node, int64_t violated_ns)
{
    const node_fit *own = &whole->nodes[node], *reference = &whole->nodes[whole->reference];
    double offset_ns = (own->offset_ns - reference->offset_ns) / reference->rate;
    double moved_ns = offset_ns - (double)own->real_time_ns;
    double drift = own->rate / reference->rate - 1;
    double doubt_ns =
        own == reference ? 0 : fmax(own->earlier_ns, own->later_ns) + (double)violated_ns;
    if (whole->real_time_fits)
        doubt_ns = fmax(doubt_ns, fmax(fabs(moved_ns), fabs(moved_ns + drift * whole->run_ns)));
    return (mt_node_clock){own->anchor_ns, whole_ns(offset_ns), drift,
                           mt_minus(whole_ns(offset_ns), own->real_time_ns),
                           isinf(doubt_ns) ? -1 : whole_ns(doubt_ns)};
}

/* Job time runs at the reference's rate, from the first rank's start. */
static void give_clocks(const fit *whole, const mt_ranks *ranks, mt_node_clock *clocks,
                        mt_timeline_totals *totals)
{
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
    for (const mt_rank_facts *facts = ranks->facts; facts < ranks->facts + ranks->count; facts++)
        if (facts->has_clock)
            origin_ns = MIN(origin_ns, mt_job_time_ns(&clocks[facts->node], facts->start_ns));
    for (int32_t node = 0; node < whole->node_count; node++)
        clocks[node].anchor_job_ns -= whole->nodes[node].is_known ? origin_ns : 0;
}

mt_status mt_fit_clocks(const mt_ranks *ranks, const mt_constraints *constraints,
                        mt_node_clock *clocks, mt_timeline_totals *totals)
{
    fit whole = {constraints, calloc((size_t)ranks->node_count, sizeof(node_fit)),
                 ranks->node_count, .run_ns = 1};
    if (!whole.nodes)
        return mt_fail_memory();
    start_fit(&whole, ranks);
    mt_status status = grow_trees(&whole);
    if (status == MT_OK) {
        if (!delay_effects(&whole))
            project(&whole);
        find_freedom(&whole);
        give_clocks(&whole, ranks, clocks, totals);
    }
    free(whole.nodes);
    return status;
}
