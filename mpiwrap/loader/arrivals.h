/* Tells the runtime of the process's modules. */
#ifndef MT_LOADER_ARRIVALS_H
#define MT_LOADER_ARRIVALS_H

#include "loader/module.h"

typedef void mt_module_watcher(const mt_module *module);

/* Shows it all modules in the order of loading, and from now on each new one before its
 * constructors run. Call this from a constructor: then no module is half relocated. */
void mt_process_watch_modules(mt_module_watcher *watch);

#endif
