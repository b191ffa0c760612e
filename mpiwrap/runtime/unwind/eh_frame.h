/* Finds the entry of .eh_frame that describes an address. Under the unwinder's lock. */
#ifndef MT_RUNTIME_UNWIND_EH_FRAME_H
#define MT_RUNTIME_UNWIND_EH_FRAME_H

#include "runtime/unwind/bytes.h"

typedef struct {
    uintptr_t start, end; /* of the function */
    uint64_t code_unit, return_column;
    int64_t data_unit;
    bool is_signal_frame;
    mt_bytes common, own; /* instructions, which last until the next call */
} mt_unwind_entry;

/* `head` is where .eh_frame_hdr is loaded. */
bool mt_eh_frame_find(uintptr_t head, uintptr_t address, mt_unwind_entry *entry);

#endif
