/* Names for files and directories that last no longer than the process that made them. It holds a
 * lock on each, so that whoever comes later can tell what a kill has left. */
#ifndef MT_TRACE_TEMPORARY_H
#define MT_TRACE_TEMPORARY_H

#include <stdbool.h>

#include "base/pool.h"

/* PATH.XXXXXXXXXXXXXXXX.tmp, different each time; NULL if memory is short. */
const char *mt_temporary_name(const char *path, mt_text_pool **texts);

/* Says that the file or directory is in use until the descriptor is closed. False if a sweep
 * came between making it and this call: make another. */
bool mt_temporary_hold(int descriptor, const char *name);

/* Removes what ended processes have left in the directory, of the names that were made from a path
 * whose last component starts with one of the prefixes. Their list ends with NULL. */
void mt_temporary_sweep(const char *directory, const char *const *prefixes);

/* Removes a directory of plain files. */
void mt_temporary_remove_directory(const char *path);

#endif
