/* The wrapper's place in LD_PRELOAD. */
#ifndef MT_LAUNCH_PRELOAD_H
#define MT_LAUNCH_PRELOAD_H

#include <stdbool.h>

bool mt_preload_has_wrapper(void);

/* LD_PRELOAD without the wrapper, which the caller frees; NULL if memory is out. */
char *mt_preload_others(void);

#endif
