/* Texts that live and die together, such as those that a table's rows point to. */
#ifndef MT_BASE_POOL_H
#define MT_BASE_POOL_H

#include <stddef.h>

#include "base/error.h"

typedef struct mt_text_pool mt_text_pool; /* NULL is the empty pool */

/* A copy of at most `limit` bytes of text, or NULL if memory is short. */
char *mt_pool_copy(mt_text_pool **pool, const char *text, size_t limit);
char *mt_pool_print(mt_text_pool **pool, const char *format, ...) MT_PRINTF(2);
void mt_pool_free(mt_text_pool **pool);

#endif
