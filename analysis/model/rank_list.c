#include "model/rank_list.h"

#include <stdio.h>
#include <string.h>

void mt_rank_list_add_range(mt_rank_list *list, int32_t first, int32_t last)
{
    bool continues = list->count > 0 && first == list->last + 1;
    list->count += last - first + 1;
    list->last = last;
    if (list->cut)
        return;
    if (!continues) {
        list->first = first;
        list->closed = strlen(list->text);
    }
    char *end = list->text + list->closed;
    size_t room = sizeof list->text - list->closed;
    const char *comma = list->closed ? "," : "";
    list->cut = room < sizeof ",16777216-16777216,...";
    if (list->cut)
        snprintf(end, room, ",...");
    else if (list->first == last)
        snprintf(end, room, "%s%d", comma, last);
    else
        snprintf(end, room, "%s%d-%d", comma, list->first, last);
}

void mt_rank_list_add(mt_rank_list *list, int32_t rank)
{
    if (list->count == 0 || rank != list->last)
        mt_rank_list_add_range(list, rank, rank);
}

const char *mt_rank_list_noun(const mt_rank_list *list)
{
    return list->count == 1 ? "rank" : "ranks";
}
