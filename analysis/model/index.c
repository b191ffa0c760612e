#include "model/index.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/hash_map.h"
#include "base/pool.h"

typedef struct {
    const char *key;
    size_t row;
} entry;

struct mt_index {
    MT_HASH_MAP(entry) entries;
    mt_text_pool *keys;
};

mt_status mt_index_find_text(mt_index **index, size_t *row, const char *key)
{
    if (!*index && !(*index = calloc(1, sizeof **index)))
        return mt_fail_memory();
    entry *found = mt_hash_find(&(*index)->entries, key);
    if (!found) {
        const char *kept = mt_pool_copy(&(*index)->keys, key, SIZE_MAX);
        if (!kept || !(found = mt_hash_at(&(*index)->entries, kept)))
            return mt_fail_memory();
        found->row = (*index)->entries.count - 1;
    }
    *row = found->row;
    return MT_OK;
}

mt_status mt_index_find(mt_index **index, size_t *row, const char *format, ...)
{
    char *key;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&key, format, arguments);
    va_end(arguments);
    if (length < 0)
        return mt_fail_memory();
    mt_status status = mt_index_find_text(index, row, key);
    free(key);
    return status;
}

void mt_index_free(mt_index **index)
{
    if (!*index)
        return;
    mt_hash_free(&(*index)->entries);
    mt_pool_free(&(*index)->keys);
    free(*index);
    *index = NULL;
}
