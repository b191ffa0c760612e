#include "model/index.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

struct mt_index {
    UT_hash_handle hh;
    size_t row;
    char *key;
};

mt_status mt_index_find(mt_index **index, size_t *row, const char *format, ...)
{
    char *key;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&key, format, arguments);
    va_end(arguments);
    if (length < 0)
        return mt_fail_memory();

    mt_index *entry;
    HASH_FIND(hh, *index, key, (unsigned)length, entry);
    if (entry) {
        free(key);
        *row = entry->row;
        return MT_OK;
    }
    entry = malloc(sizeof *entry);
    if (entry) {
        *row = HASH_COUNT(*index);
        *entry = (mt_index){.row = *row, .key = key};
        HASH_ADD_KEYPTR(hh, *index, key, (unsigned)length, entry);
        if (entry->hh.tbl)
            return MT_OK;
    }
    free(entry);
    free(key);
    return mt_fail_memory();
}

void mt_index_free(mt_index **index)
{
    mt_index *entry = *index;
    HASH_CLEAR(hh, *index);
    while (entry) {
        mt_index *next = entry->hh.next;
        free(entry->key);
        free(entry);
        entry = next;
    }
}
