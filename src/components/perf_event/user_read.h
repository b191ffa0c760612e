/* Reading a hardware counter without a system call, through the page that the kernel shares. */
#ifndef MT_COMPONENTS_PERF_EVENT_USER_READ_H
#define MT_COMPONENTS_PERF_EVENT_USER_READ_H

#include <perfmon/perf_event.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)

#define MT_PERF_HAS_USER_READ 1

static inline void mt_perf_ask_user_read(struct perf_event_attr *attr)
{
    (void)attr; /* mapping the page asks for it */
}

static inline uint64_t mt_perf_hardware_value(uint32_t counter)
{
    uint32_t low, high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(counter));
    return (uint64_t)high << 32 | low;
}

#elif defined(__aarch64__)

#define MT_PERF_HAS_USER_READ 1

static inline void mt_perf_ask_user_read(struct perf_event_attr *attr)
{
    attr->config1 |= 2; /* the format's "rdpmc" bit */
}

/* The register's number is part of the instruction. Selecting it through PMSELR_EL0 instead would
 * race with the kernel and with signal handlers. */
#define MT_PERF_REGISTER(n)                                                                        \
    case n:                                                                                        \
        __asm__ volatile("mrs %0, pmevcntr" #n "_el0" : "=r"(value));                              \
        break;
#define MT_PERF_REGISTERS(a, b, c, d, e)                                                           \
    MT_PERF_REGISTER(a)                                                                            \
    MT_PERF_REGISTER(b) MT_PERF_REGISTER(c) MT_PERF_REGISTER(d) MT_PERF_REGISTER(e)

static inline uint64_t mt_perf_hardware_value(uint32_t counter)
{
    uint64_t value;
    switch (counter) {
        MT_PERF_REGISTERS(0, 1, 2, 3, 4)
        MT_PERF_REGISTERS(5, 6, 7, 8, 9)
        MT_PERF_REGISTERS(10, 11, 12, 13, 14)
        MT_PERF_REGISTERS(15, 16, 17, 18, 19)
        MT_PERF_REGISTERS(20, 21, 22, 23, 24)
        MT_PERF_REGISTERS(25, 26, 27, 28, 29)
        MT_PERF_REGISTER(30)
    case 31:
        __asm__ volatile("mrs %0, pmccntr_el0" : "=r"(value));
        break;
    default: /* PMICNTR_EL0, the instruction counter, which older assemblers cannot name */
        __asm__ volatile("mrs %0, s3_3_c9_c4_0" : "=r"(value));
    }
    return value;
}

#else

#define MT_PERF_HAS_USER_READ 0

static inline void mt_perf_ask_user_read(struct perf_event_attr *attr)
{
    (void)attr;
}

static inline uint64_t mt_perf_hardware_value(uint32_t counter)
{
    return counter;
}

#endif

/* The kernel keeps `offset` for a hardware value taken as a signed number of `width` bits. */
static inline uint64_t mt_perf_extend_count(int64_t offset, uint64_t value, unsigned width)
{
    unsigned spare = (64 - width) & 63;
    return (uint64_t)offset + (uint64_t)((int64_t)(value << spare) >> spare);
}

/* Only for the counted thread. False if the counter is not on the PMU now. `lost_ns` is the time
 * for which it has been enabled without running. */
static inline bool mt_perf_user_read(const volatile struct perf_event_mmap_page *page,
                                     uint64_t *count, uint64_t *lost_ns)
{
    uint32_t sequence;
    do {
        /* The writer is the kernel on this very CPU, so only the compiler needs a fence. */
        sequence = page->lock;
        atomic_signal_fence(memory_order_seq_cst);
        uint32_t index = page->index;
        if (!index || !page->cap_usr_rdpmc)
            return false;
        *lost_ns = page->time_enabled - page->time_running;
        *count =
            mt_perf_extend_count(page->offset, mt_perf_hardware_value(index - 1), page->pmc_width);
        atomic_signal_fence(memory_order_seq_cst);
    } while (page->lock != sequence);
    return true;
}

#endif
