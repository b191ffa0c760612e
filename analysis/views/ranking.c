#include "views/ranking.h"

#include <string.h>

static int by_falling_key(const void *first, const void *second)
{
    const mt_ranked *a = first, *b = second;
    return a->key != b->key ? MT_ORDER(b->key, a->key) : MT_ORDER(a->row, b->row);
}

mt_status mt_ranking_make(const void *rows, size_t count, size_t row_size, size_t key_offset,
                          mt_ranking *ranking)
{
    *ranking = (mt_ranking){calloc(count + 1, sizeof(mt_ranked)), count, count + 1};
    if (!ranking->rows) {
        *ranking = (mt_ranking){0};
        return mt_fail_memory();
    }
    for (size_t i = 0; i < count; i++) {
        ranking->rows[i].row = i;
        memcpy(&ranking->rows[i].key, (const char *)rows + i * row_size + key_offset,
               sizeof(int64_t));
    }
    MT_SORT(ranking, by_falling_key);
    return MT_OK;
}
