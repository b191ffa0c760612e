/* The rows of a table in the order of one of their figures. */
#ifndef MT_VIEWS_RANKING_H
#define MT_VIEWS_RANKING_H

#include "base/rows.h"

typedef struct {
    size_t row;
    int64_t key;
} mt_ranked;

typedef MT_ARRAY(mt_ranked) mt_ranking;

/* By the falling value of an int64_t field; equal rows keep their order. The caller frees
 * ranking->rows. */
#define MT_RANK_BY(array, field, ranking)                                                          \
    mt_ranking_make((array)->rows, (array)->count, sizeof *(array)->rows,                          \
                    offsetof(__typeof__(*(array)->rows), field), ranking)

mt_status mt_ranking_make(const void *rows, size_t count, size_t row_size, size_t key_offset,
                          mt_ranking *ranking);

#endif
