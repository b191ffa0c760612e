/* The rank's resident memory over time, its start-up and its cores. */
#ifndef MT_RUNTIME_PROBES_MEMORY_H
#define MT_RUNTIME_PROBES_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

/* So much more resident memory is the tool's, or less. From any thread. */
void mt_memory_own(int64_t bytes);

/* The spool is locked. */
void mt_memory_start(void);
void mt_memory_update(bool is_last);

#endif
