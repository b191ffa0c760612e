#include "base/array.h"

#include <stdlib.h>
#include <string.h>

void *mt_array_reach(void *rows_pointer, size_t *count, size_t *capacity, size_t row_size,
                     size_t index)
{
    char *rows;
    memcpy(&rows, rows_pointer, sizeof rows);
    if (index >= *capacity) {
        size_t wanted = index + index / 2 + 4;
        rows = wanted > index ? reallocarray(rows, wanted, row_size) : NULL;
        if (!rows)
            return NULL;
        memcpy(rows_pointer, &rows, sizeof rows);
        *capacity = wanted;
    }
    if (index >= *count) {
        memset(rows + *count * row_size, 0, (index + 1 - *count) * row_size);
        *count = index + 1;
    }
    return rows + index * row_size;
}
