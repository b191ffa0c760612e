/* What is known of an address: its module, function and rule. Under the unwinder's lock. */
#ifndef MT_RUNTIME_UNWIND_CODE_CACHE_H
#define MT_RUNTIME_UNWIND_CODE_CACHE_H

#include "runtime/unwind/rule.h"
#include "runtime/unwind/stack.h"

typedef struct {
    const mt_code_module *module;           /* NULL for code that is in no file */
    uintptr_t base;                         /* an address less this is one in the file */
    uintptr_t function_start, function_end; /* 0 without unwind data */
    const mt_rule *rule;                    /* it lasts; NULL without unwind data */
} mt_code;

mt_code mt_code_at(uintptr_t address);

/* Changes whenever a file may have gone. */
uint64_t mt_code_generation(void);

void mt_code_forget(void);

#endif
