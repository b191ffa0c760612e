/* Stands in for the C library's functions on files, and for sched_yield. Nothing is exported: the
 * modules' slots are pointed at the wrappers when MPI starts, so a process without MPI never meets
 * one. */
#ifndef MT_RUNTIME_PROBES_IO_WRAPPERS_H
#define MT_RUNTIME_PROBES_IO_WRAPPERS_H

#include "loader/module.h"

/* For each module in the order of loading, twice over: a call goes on to the first definition. */
void mt_io_wrappers_find_targets(const mt_module *module);
void mt_io_wrappers_install(const mt_module *module);

#endif
