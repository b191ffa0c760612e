/* The reads and writes that the tool makes on a thread of the program. The kernel counts them as
 * that thread's, and the component io takes them off. */
#ifndef MT_COMPONENTS_IO_OWN_H
#define MT_COMPONENTS_IO_OWN_H

#include <stdint.h>
#include <sys/types.h>

/* In the order of the first lines of /proc/PID/io. */
enum { MT_IO_BYTES_READ, MT_IO_BYTES_WRITTEN, MT_IO_READS, MT_IO_WRITES, MT_IO_OWN_COUNTS };

extern _Thread_local uint64_t mt_io_own[MT_IO_OWN_COUNTS] __attribute__((visibility("hidden")));

/* Of all threads: the bytes that were read from counters, which no wrapper of read sees. */
extern _Atomic uint64_t mt_io_counter_bytes __attribute__((visibility("hidden")));

/* With what the call returned. */
static inline void mt_io_own_read(ssize_t result)
{
    mt_io_own[MT_IO_BYTES_READ] += result > 0 ? (uint64_t)result : 0;
    mt_io_own[MT_IO_READS] += result >= 0;
}

static inline void mt_io_own_write(ssize_t result)
{
    mt_io_own[MT_IO_BYTES_WRITTEN] += result > 0 ? (uint64_t)result : 0;
    mt_io_own[MT_IO_WRITES] += result >= 0;
}

#endif
