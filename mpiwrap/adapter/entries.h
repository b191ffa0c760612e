/* Answers the loader: which wrapper gets the calls of each function that the application imports,
 * and where it passes them on. */
#ifndef MT_ADAPTER_ENTRIES_H
#define MT_ADAPTER_ENTRIES_H

#include "loader/adapter_api.h"

#pragma GCC visibility push(hidden)

void mt_entries_start(const mt_loader *given);
void *mt_entries_serve(const mt_entry *entry);

/* Has the loader look for missed calls, and puts its remarks so far in the trace.
 * Until this is first called, with the rank recording, they are only kept. */
void mt_entries_write_notes(void);

#pragma GCC visibility pop

#endif
