/* Copies a spool that is in memory, while its rank may be at work. */
#ifndef MT_RUNTIME_HELPER_LOG_SPOOL_COPY_H
#define MT_RUNTIME_HELPER_LOG_SPOOL_COPY_H

#include <stddef.h>

/* What a kill at this moment would have left. The caller frees it. NULL if that fails. */
void *mt_spool_copy(int file, size_t *bytes);

#endif
