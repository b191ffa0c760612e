/* A set of CPUs as the kernel writes it: "0-3,8". */
#ifndef MT_RUNTIME_CPU_LIST_H
#define MT_RUNTIME_CPU_LIST_H

#include <sched.h>

/* The caller frees it. NULL if memory is short. */
char *mt_cpu_list(const cpu_set_t *cpus);

#endif
