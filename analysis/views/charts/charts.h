/* The figures of the charts of time per rank and of communication, as tables of bounded size. */
#ifndef MT_VIEWS_CHARTS_CHARTS_H
#define MT_VIEWS_CHARTS_CHARTS_H

#include "views/view.h"

/* The most bars in a chart, and cells on a side of the matrix. */
enum { MT_MAX_CHART_GROUPS = 128 };

/* How many ranks or nodes share a bar, or a side of a cell. */
static inline int64_t mt_chart_group_size(int64_t count)
{
    return count > MT_MAX_CHART_GROUPS ? (count - 1) / MT_MAX_CHART_GROUPS + 1 : 1;
}

extern const mt_view mt_rank_times_chart, mt_rank_matrix_chart, mt_node_matrix_chart;

/* A row for each rank, so that any can be looked up. */
extern const mt_view mt_each_rank_chart;

/* A part of the matrix: `size` senders from `sender` on, by as many receivers. */
typedef struct {
    int64_t sender, receiver, size;
} mt_square;

/* Its pairs of single ranks, in the columns of the matrix: all `total`, or the `most` with the most
 * bytes. */
mt_status mt_pairs_fill(const mt_job *job, mt_square square, size_t most, mt_rows *rows,
                        int64_t *total);

#endif
