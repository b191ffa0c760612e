/* One module's symbols and debugging information, read by libdw. */
#ifndef MT_MODEL_SYMBOLS_H
#define MT_MODEL_SYMBOLS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/pool.h"

typedef struct {
    const char *caller; /* the function; "MODULE+0xOFFSET" if there is no symbol */
    const char *file;   /* "" if not known */
    int32_t line;       /* 0 if not known */
    uint32_t offset;    /* into the caller, if only its symbol is known; else 0 */
} mt_place;

typedef struct {
    const char *name;          /* as its author wrote it; "MODULE+0xSTART" if there is no symbol */
    const char *file;          /* of `line`; "" if not known */
    const char *function_file; /* of `first_line`; "" if not known */
    int32_t line;              /* being run, or of the call; 0 if not known */
    int32_t first_line;        /* of the function; 0 if not known */
    bool is_named;
} mt_source_function;

typedef struct mt_symbols mt_symbols;

/* Fails, saying why in a few words, unless the file is the one that ran: the same build id or,
 * where there is none, not changed after launch_epoch_ns (if that is above 0). */
mt_status mt_symbols_open(const char *path, const char *build_id, int64_t launch_epoch_ns,
                          mt_symbols **symbols);

/* Sets those fields of the place that it can, for the call that returns to the address. */
void mt_symbols_find(mt_symbols *symbols, uint64_t return_address, mt_text_pool **texts,
                     mt_place *place);

/* Takes NULL. */
void mt_symbols_close(mt_symbols *symbols);

#endif
