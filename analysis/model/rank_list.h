/* Sets of ranks as short texts, such as "0-3,8". */
#ifndef MT_MODEL_RANK_LIST_H
#define MT_MODEL_RANK_LIST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zero is the empty list. */
typedef struct {
    int64_t count;
    int32_t first, last; /* of the open stretch */
    size_t closed;       /* the length of the text before that stretch */
    bool cut;
    char text[64]; /* always current; ends in "..." if there were too many stretches */
} mt_rank_list;

void mt_rank_list_add_range(mt_rank_list *list, int32_t first, int32_t last);
void mt_rank_list_add(mt_rank_list *list, int32_t rank);

/* "rank" or "ranks". */
const char *mt_rank_list_noun(const mt_rank_list *list);

#endif
