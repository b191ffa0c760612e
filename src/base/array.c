#include "base/array.h"

#include <stdlib.h>
#include <string.h>

bool mt_array_grow(void *rows_pointer, size_t *capacity, size_t row_size, size_t index)
{
    void *rows;
    memcpy(&rows, rows_pointer, sizeof rows);
    size_t wanted = index + index / 2 + 4;
    rows = wanted > index ? reallocarray(rows, wanted, row_size) : NULL;
    if (!rows)
        return false;
    memcpy(rows_pointer, &rows, sizeof rows);
    *capacity = wanted;
    return true;
}

void *mt_array_reach(void *rows_pointer, size_t *count, size_t *capacity, size_t row_size,
                     size_t index)
{
    if (index >= *capacity && !mt_array_grow(rows_pointer, capacity, row_size, index))
        return NULL;
    char *rows;
    memcpy(&rows, rows_pointer, sizeof rows);
    if (index >= *count) {
        memset(rows + *count * row_size, 0, (index + 1 - *count) * row_size);
        *count = index + 1;
    }
    return rows + index * row_size;
}
