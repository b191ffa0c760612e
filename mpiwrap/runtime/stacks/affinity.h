/* The cores that each thread may run on. The sampler may run on any of them, so that its work does
 * not all land on the one to which the program has bound its first thread. */
#ifndef MT_RUNTIME_STACKS_AFFINITY_H
#define MT_RUNTIME_STACKS_AFFINITY_H

#include <stdint.h>
#include <sys/types.h>

/* Zero is the start. */
typedef struct {
    uint64_t checksum, due;
} mt_affinity;

/* Looks now and then, and defines the list if it has changed. For the sampler's thread. */
void mt_affinity_update(mt_affinity *known, pid_t os_id, int32_t thread, uint64_t now);

#endif
