#include "timeline/clocks/node_pair.h"

#include <math.h>

#define GUESS_ERROR_NS 5e7   /* how far apart the ranks of a busy machine return from MPI_Init */
#define SHORTEST_WAIT_NS 1e4 /* a receive that finds its message there takes less */
enum { SEARCH_STEPS = 64 };

static double x_of(const mt_node_pair *pair, const mt_clock_route *route, size_t i)
{
    const mt_constraint *point = &route->points.rows[i];
    return (double)(point->cause_ns + (route == pair->there ? 0 : point->delay_ns) -
                    pair->a_anchor_ns);
}

static double y_of(const mt_node_pair *pair, const mt_clock_route *route, size_t i)
{
    int64_t delay_ns = route->points.rows[i].delay_ns;
    return (double)((route == pair->there ? delay_ns : -delay_ns) + pair->a_anchor_ns -
                    pair->b_anchor_ns);
}

/* The intercept of the line of that slope which touches the route's points. */
static double limit_ns(const mt_node_pair *pair, const mt_clock_route *route, double slope)
{
    double sign = route == pair->there ? 1 : -1, limit = INFINITY;
    for (size_t i = 0; i < route->points.count; i++)
        limit = fmin(limit, sign * (y_of(pair, route, i) - slope * x_of(pair, route, i)));
    return sign * limit;
}

static double width_ns(const mt_node_pair *pair, double slope)
{
    return limit_ns(pair, pair->there, slope) - limit_ns(pair, pair->back, slope);
}

/* The width is concave in the slope. */
static double widest_slope(const mt_node_pair *pair)
{
    double low = -MT_MOST_DRIFT, high = MT_MOST_DRIFT;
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
static double nearest_slope(const mt_node_pair *pair, double wanted, double widest)
{
    if (width_ns(pair, wanted) >= 0)
        return wanted;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double middle = (wanted + widest) / 2;
        *(width_ns(pair, middle) >= 0 ? &widest : &wanted) = middle;
    }
    return widest;
}

static double span_ns(const mt_node_pair *pair, const mt_clock_route *route)
{
    return x_of(pair, route, route->points.count - 1) - x_of(pair, route, 0);
}

/* The slope of the hull's middle edge: the line that runs closest along the route's points. */
static double hull_slope(const mt_node_pair *pair, const mt_clock_route *route)
{
    double middle = x_of(pair, route, 0) + span_ns(pair, route) / 2;
    for (size_t i = 1; i < route->points.count; i++) {
        double run = x_of(pair, route, i) - x_of(pair, route, i - 1);
        double rise = y_of(pair, route, i) - y_of(pair, route, i - 1);
        if (x_of(pair, route, i) >= middle)
            return fabs(rise) < MT_MOST_DRIFT * run ? rise / run : 0;
    }
    return 0;
}

/* Whether the effects were mostly waited for, which makes this side of the gap the true one. */
static bool is_tight(const mt_clock_route *route, double width)
{
    return (double)route->facts.blocked_ns / (double)route->facts.calls >= width / 2;
}

mt_line mt_node_pair_fit(const mt_node_pair *pair)
{
    double widest = widest_slope(pair);
    bool drift_is_bounded = width_ns(pair, -MT_MOST_DRIFT) < 0 && width_ns(pair, MT_MOST_DRIFT) < 0;
    double slope = drift_is_bounded ? widest : nearest_slope(pair, 0, widest);
    double width = width_ns(pair, slope);
    bool there_is_tight = is_tight(pair->there, width), back_is_tight = is_tight(pair->back, width);
    if (there_is_tight != back_is_tight) {
        const mt_clock_route *tight = there_is_tight ? pair->there : pair->back;
        const mt_clock_route *loose = there_is_tight ? pair->back : pair->there;
        slope = nearest_slope(pair, hull_slope(pair, tight), widest);
        double latency_ns = fmin(width_ns(pair, slope) / 2, (double)loose->facts.shortest_ns);
        return (mt_line){limit_ns(pair, tight, slope) + (there_is_tight ? -latency_ns : latency_ns),
                         slope};
    }
    if (!there_is_tight && pair->guess_ns <= limit_ns(pair, pair->there, 0) &&
        pair->guess_ns >= limit_ns(pair, pair->back, 0))
        return (mt_line){pair->guess_ns, 0};
    return (mt_line){limit_ns(pair, pair->back, slope) + width / 2, slope};
}

double mt_node_pair_width_ns(const mt_node_pair *pair)
{
    return width_ns(pair, widest_slope(pair));
}

double mt_node_pair_covered_ns(const mt_node_pair *pair)
{
    return fmin(span_ns(pair, pair->there), span_ns(pair, pair->back));
}

bool mt_node_pair_fit_one_way(const mt_node_pair *pair, mt_line *line)
{
    const mt_clock_route *route = pair->there ? pair->there : pair->back;
    if (!route)
        return false;
    double slope = hull_slope(pair, route);
    *line = (mt_line){limit_ns(pair, route, slope), slope};
    return is_tight(route, 2 * SHORTEST_WAIT_NS) &&
           fabs(line->intercept_ns - pair->guess_ns) <= GUESS_ERROR_NS;
}
