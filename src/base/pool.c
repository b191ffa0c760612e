#include "base/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct mt_text_pool {
    mt_text_pool *next;
    char text[];
};

char *mt_pool_copy(mt_text_pool **pool, const char *text, size_t limit)
{
    size_t length = strnlen(text, limit);
    mt_text_pool *entry = malloc(sizeof *entry + length + 1);
    if (!entry)
        return NULL;
    memcpy(entry->text, text, length);
    entry->text[length] = '\0';
    entry->next = *pool;
    *pool = entry;
    return entry->text;
}

char *mt_pool_print(mt_text_pool **pool, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return NULL;
    char *copy = mt_pool_copy(pool, text, (size_t)length);
    free(text);
    return copy;
}

void mt_pool_free(mt_text_pool **pool)
{
    while (*pool) {
        mt_text_pool *next = (*pool)->next;
        free(*pool);
        *pool = next;
    }
}
