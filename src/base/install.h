/* Finds the installed parts of mpitally from the file that holds the running code. */
#ifndef MT_BASE_INSTALL_H
#define MT_BASE_INSTALL_H

#include <limits.h>

#include "base/error.h"
#include "base/layout.h"

/* An absolute path of `name` in `directory`, which is relative to this program or library: one of
 * layout.h, or ".". The caller frees it. NULL if memory is short. */
char *mt_install_path(const char *directory, const char *name);

/* The same without links and dots. Fails, naming the path, if nothing is there. */
mt_status mt_install_find(const char *directory, const char *name, char path[PATH_MAX]);

#endif
