/* Fits one node's clock against another's, as a line in the plane of x, the time of node a, and y,
 * b's time minus a's. Both times count from their node's anchor. The line of the true clocks lies
 * below the points from a to b, and above those from b to a. */
#ifndef MT_TIMELINE_CLOCKS_NODE_PAIR_H
#define MT_TIMELINE_CLOCKS_NODE_PAIR_H

#include "timeline/clocks/constraints.h"

#define MT_MOST_DRIFT 1e-3 /* quartz is good to 1e-4 */

typedef struct {
    const mt_clock_route *there, *back; /* from a to b, and from b to a; one may be NULL */
    int64_t a_anchor_ns, b_anchor_ns;
    double guess_ns; /* for y, before any message is looked at */
} mt_node_pair;

/* y = intercept_ns + slope * x */
typedef struct {
    double intercept_ns, slope;
} mt_line;

/* These three need both routes. */
mt_line mt_node_pair_fit(const mt_node_pair *pair);
double mt_node_pair_width_ns(const mt_node_pair *pair);   /* of the widest gap between them */
double mt_node_pair_covered_ns(const mt_node_pair *pair); /* how long both were in use */

/* With one route: the line on which its earliest effects follow their causes at once. False unless
 * the effects were waited for, and the line is near enough to the guess to be believed. */
bool mt_node_pair_fit_one_way(const mt_node_pair *pair, mt_line *line);

#endif
