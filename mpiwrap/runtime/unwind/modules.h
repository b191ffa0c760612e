/* The files that are loaded, from the dynamic linker's list, which is read without its lock. All of
 * this is under the unwinder's. */
#ifndef MT_RUNTIME_UNWIND_MODULES_H
#define MT_RUNTIME_UNWIND_MODULES_H

#include "runtime/unwind/stack.h"

typedef struct {
    uintptr_t start, end;  /* of its code */
    uintptr_t base;        /* an address less this is one in the file */
    uintptr_t unwind_head; /* .eh_frame_hdr, or 0 */
    uintptr_t name, headers;
    size_t header_count;
    const mt_code_module *module; /* NULL until it is used */
    uint64_t fingerprint;
} mt_loaded;

/* The answer lasts until the next call of this or of mt_loaded_forget. NULL if no file has code
 * there. `was_replaced` is set if what was known of any address may no longer hold. */
const mt_loaded *mt_loaded_at(uintptr_t address, bool *was_replaced);

/* A quick test for words that may be anything. It knows the files of the latest mt_loaded_at. */
bool mt_loaded_has_code_at(uintptr_t address);

void mt_loaded_forget(void);

/* The one module of that name and build id. NULL if memory is short. */
const mt_code_module *mt_code_module_named(const char *name, const char *build_id);

/* A lasting copy, the same for equal texts. NULL if memory is short. */
const char *mt_code_text(const char *text);

#endif
