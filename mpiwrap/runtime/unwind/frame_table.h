/* Runs the instructions of an entry of .eh_frame. Under the unwinder's lock. */
#ifndef MT_RUNTIME_UNWIND_FRAME_TABLE_H
#define MT_RUNTIME_UNWIND_FRAME_TABLE_H

#include "runtime/unwind/eh_frame.h"
#include "runtime/unwind/rule.h"

/* The rule for an address, which also holds from `low` to just before `high`. */
bool mt_frame_table_row(const mt_unwind_entry *entry, uintptr_t address, mt_rule *rule,
                        uintptr_t *low, uintptr_t *high);

#endif
