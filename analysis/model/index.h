/* Numbers keys in the order in which they are first seen, so that a key finds its row. */
#ifndef MT_MODEL_INDEX_H
#define MT_MODEL_INDEX_H

#include <stddef.h>

#include "base/error.h"

/* Goes between the texts of a key that has several. */
#define MT_AND "\x1f"

typedef struct mt_index mt_index; /* NULL is the empty index */

/* A new key gets the number of keys before it. */
mt_status mt_index_find_text(mt_index **index, size_t *row, const char *key);

/* The same for a key that the format prints. */
mt_status mt_index_find(mt_index **index, size_t *row, const char *format, ...) MT_PRINTF(3);

void mt_index_free(mt_index **index);

#endif
