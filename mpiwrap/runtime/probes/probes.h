/* What the runtime learns of a rank beside its MPI calls: files, memory, start-up and cores. */
#ifndef MT_RUNTIME_PROBES_PROBES_H
#define MT_RUNTIME_PROBES_PROBES_H

#include <stdbool.h>

/* In a section, once the spool exists and just before the wall time begins. */
void mt_probes_start(void);

/* Saves what a kill must not lose. Call it about ten times a second from a thread of the tool's,
 * with no lock held; most calls do nothing, and return false. */
bool mt_probes_tick(void);

/* When the wall time has ended, before the spool is sealed; with no lock held. It allocates
 * nothing. */
void mt_probes_stop(void);

#endif
