/* A module's DWARF: which functions, inlined ones too, and which line an address belongs to. */
#ifndef MT_MODEL_DEBUG_INFO_H
#define MT_MODEL_DEBUG_INFO_H

#include <elfutils/libdwfl.h>

#include "base/pool.h"
#include "model/source_function.h"

typedef struct mt_debug_info mt_debug_info;

/* The module and `texts`, which gets those of the answers, must outlast it. */
mt_status mt_debug_info_open(Dwfl_Module *module, mt_text_pool **texts, mt_debug_info **info);

/* Appends the function that holds the address and those inlined into it, if it knows any. A name
 * may be NULL. `symbol` is the one at that address, or NULL. */
mt_status mt_debug_info_find(mt_debug_info *info, uint64_t address, const char *symbol,
                             mt_source_functions *functions);

/* Takes NULL. */
void mt_debug_info_close(mt_debug_info *info);

#endif
