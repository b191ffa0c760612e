/* The wrapper's place in LD_PRELOAD. */
#ifndef MT_ADAPTER_PRELOAD_H
#define MT_ADAPTER_PRELOAD_H

#include <limits.h>
#include <stdbool.h>

/* A path by which another process can preload the wrapper; false if there is none. */
bool mt_preload_wrapper_path(char path[PATH_MAX]);

/* LD_PRELOAD without the wrapper, which the caller frees; NULL if memory is out. */
char *mt_preload_others(void);

#endif
