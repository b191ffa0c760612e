/* One module's symbols and debugging information, read by libdw. */
#ifndef MT_MODEL_SYMBOLS_H
#define MT_MODEL_SYMBOLS_H

#include "base/pool.h"
#include "model/source_function.h"

typedef struct mt_symbols mt_symbols;

/* Fails, saying why in a few words, unless the file is the one that ran: the same build id or,
 * where there is none, not changed after launch_epoch_ns (if that is above 0). `texts` gets those
 * of the answers. */
mt_status mt_symbols_open(const char *path, const char *build_id, int64_t launch_epoch_ns,
                          mt_text_pool **texts, mt_symbols **symbols);

/* Appends the function that holds the address, whose name may be NULL, and those inlined into it.
 * `start` brings the function's by its unwind data, or 0, and gets its symbol's, or 0. */
mt_status mt_symbols_find(mt_symbols *symbols, uint64_t address, uint64_t *start,
                          mt_source_functions *functions);

/* Takes NULL. */
void mt_symbols_close(mt_symbols *symbols);

#endif
