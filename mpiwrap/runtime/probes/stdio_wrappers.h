/* Counts stdio's reads and writes where its buffers meet the kernel. Those calls stay inside the C
 * library, but go through its table of a stream's operations. So every function of stdio is
 * covered, and one that only fills a buffer costs nothing. */
#ifndef MT_RUNTIME_PROBES_STDIO_WRAPPERS_H
#define MT_RUNTIME_PROBES_STDIO_WRAPPERS_H

#include "loader/module.h"

/* Does nothing unless the module is the C library. */
void mt_stdio_wrappers_install(const mt_module *module);

#endif
