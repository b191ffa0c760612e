/* What the kernel counts for every thread anyway, which costs nothing to start. */
#ifndef MT_RUNTIME_COUNTERS_USAGE_H
#define MT_RUNTIME_COUNTERS_USAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct {
    int64_t cpu_ns, page_faults;
} mt_usage;

pid_t mt_own_thread_id(void);

/* The kernel's own numbers. The first two advance only at its ticks. */
typedef enum { MT_CPU_TICKED, MT_CPU_TICKED_USER, MT_CPU_EXACT } mt_cpu_clock;

/* -1 if the thread has ended. */
int64_t mt_thread_cpu_ns(pid_t os_id, mt_cpu_clock clock);

/* Since the thread started. False if it has ended. */
bool mt_usage_of_thread(pid_t os_id, mt_usage *usage);

/* Of all threads, ended ones too. */
mt_usage mt_usage_of_process(void);

/* Reads the start of /proc/self/task/OS_ID/NAME as a text. False if the thread has ended. */
bool mt_thread_file_read(pid_t os_id, const char *name, char *text, size_t size);

#endif
