/* The cores that the job was given on this node. */
#ifndef MT_RUNTIME_PROBES_ALLOWED_CPUS_H
#define MT_RUNTIME_PROBES_ALLOWED_CPUS_H

#include <stddef.h>

/* A list such as "0-3,8"; "" if neither a cpuset nor a batch system says. Where a batch system
 * only gives their number, it is the node's first so many. `root` stands before /proc and /sys. */
void mt_allowed_cpus(const char *root, char *list, size_t size);

#endif
