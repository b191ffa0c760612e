#include "runtime/stacks/ring.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "runtime/probes/memory.h"
#include "runtime/stacks/descriptors.h"
#include "runtime/unwind/unwind.h"

enum {
    SMALLEST_RING = 32 << 10,
    LARGEST_RING = 256 << 10,
    RANK_BYTES = 3 << 20,
    SMALLEST_COPY = 8 << 10,
    LARGEST_COPY = 16 << 10,
    SAMPLE_OVERHEAD = 512,
    /* The job's own io_uring and verbs draw on the same limit of locked memory. */
    LIMIT_PER_SHARE = 4,
};

static size_t mapped_bytes;
static bool is_kernel_hidden;
static long cpus = 1;

void mt_rings_prepare(void)
{
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    cpus = MAX(online, 1);
}

static size_t page_bytes(void)
{
    return (size_t)getpagesize();
}

/* The limit holds for the user on the whole node, where a ring for each CPU is to be expected.
 * A rank's later rings are smaller. 0 if there is no room. */
static size_t choose_size(size_t largest)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    size_t share = MAX(limit.rlim_cur / LIMIT_PER_SHARE, LARGEST_RING);
    size_t allowed = MIN(share, RANK_BYTES), left = allowed - MIN(mapped_bytes, allowed);
    size_t size = MAX(largest, page_bytes()), smallest = MAX(SMALLEST_RING, page_bytes());
    while (size > smallest && (size > share / (size_t)cpus || size > left / 10))
        size /= 2;
    /* Many threads come with many cores, and with the memory of those. */
    size_t most = MIN(share, MAX(allowed, 2 * smallest * (size_t)cpus));
    return mapped_bytes + size + page_bytes() <= most ? size : 0;
}

static int open_event(const mt_ring_options *options, size_t copy_bytes, size_t ring_bytes)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = (uint64_t)options->period_ns,
        .sample_type =
            PERF_SAMPLE_TIME | PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .read_format = PERF_FORMAT_GROUP,
        .disabled = options->is_single,
        .exclude_kernel = is_kernel_hidden,
        .exclude_hv = 1,
        .watermark = !options->wakes_reader,
        .wakeup_events = options->wakes_reader ? 1 : (uint32_t)ring_bytes,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC_RAW,
        .sample_regs_user = mt_unwind_register_mask(),
        .sample_stack_user = (uint32_t)copy_bytes,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, options->os_id, -1, options->leader,
                        PERF_FLAG_FD_CLOEXEC);
}

static int open_as_allowed(const mt_ring_options *options, size_t copy_bytes, size_t ring_bytes)
{
    int event = open_event(options, copy_bytes, ring_bytes);
    if (event >= 0 || is_kernel_hidden || (errno != EACCES && errno != EPERM))
        return event;
    is_kernel_hidden = true;
    return open_event(options, copy_bytes, ring_bytes);
}

static mt_ring *map(int event, size_t data_bytes)
{
    uint64_t group[MT_MAX_RING_COUNTS + 2];
    if (read(event, group, sizeof group) < (ssize_t)(2 * sizeof *group))
        return NULL;
    mt_ring *ring = calloc(1, sizeof *ring + group[0] * sizeof *group);
    void *page =
        ring ? mmap(NULL, page_bytes() + data_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0)
             : MAP_FAILED;
    if (page == MAP_FAILED) {
        free(ring);
        errno = ENOMEM;
        return NULL;
    }
    *ring = (mt_ring){.page = page, .data_bytes = data_bytes, .count_count = group[0]};
    memcpy(ring->counts, group + 1, group[0] * sizeof *group);
    mapped_bytes += page_bytes() + data_bytes;
    mt_memory_own((int64_t)data_bytes);
    return ring;
}

/* The mapping keeps the event alive, so it needs no descriptor. */
mt_ring *mt_ring_open(const mt_ring_options *options)
{
    size_t data_bytes = choose_size(options->is_single ? SMALLEST_RING : LARGEST_RING);
    size_t sample_bytes = MIN(MAX(data_bytes / 8, SMALLEST_COPY), LARGEST_COPY);
    errno = ENOMEM;
    int event =
        data_bytes ? open_as_allowed(options, sample_bytes - SAMPLE_OVERHEAD, data_bytes) : -1;
    if (event < 0)
        return NULL;
    mt_ring *ring = map(event, data_bytes);
    int error = errno;
    if (ring && options->is_single)
        ioctl(event, PERF_EVENT_IOC_REFRESH, 1);
    if (ring && options->wakes_reader && mt_descriptors_can_spare())
        mt_descriptors_keep(&ring->event, event, true);
    else
        close(event);
    if (ring) {
        ring->capacity = data_bytes / sample_bytes;
        ring->period_ns = options->period_ns;
        ring->wakes_reader = options->wakes_reader;
        ring->sees_kernel = !is_kernel_hidden;
    }
    errno = error;
    return ring;
}

void mt_ring_close(mt_ring *ring)
{
    if (!ring)
        return;
    mt_descriptors_close(&ring->event);
    munmap(ring->page, page_bytes() + ring->data_bytes);
    mapped_bytes -= page_bytes() + ring->data_bytes;
    mt_memory_own(-(int64_t)ring->data_bytes);
    free(ring);
}

static uint64_t head_of(const mt_ring *ring)
{
    return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

bool mt_ring_has_samples(const mt_ring *ring)
{
    return head_of(ring) != ring->page->data_tail;
}

/* The record at the tail, in one piece. */
static const struct perf_event_header *next_record(const mt_ring *ring)
{
    static uint64_t joined[(LARGEST_COPY + 2 * SAMPLE_OVERHEAD) / 8];
    const char *data = (const char *)ring->page + page_bytes();
    size_t at = ring->page->data_tail % ring->data_bytes, before_end = ring->data_bytes - at;
    const struct perf_event_header *header = (const void *)(data + at);
    if (header->size <= before_end)
        return header;
    memcpy(mempcpy(joined, header, before_end), data,
           MIN(header->size, sizeof joined) - before_end);
    return (const void *)joined;
}

/* If the leader is closed, the event goes on alone, with fewer counts. */
static void take_counts(mt_ring *ring, const uint64_t *counts, size_t count, bool follows_loss,
                        mt_ring_sample *sample)
{
    static uint64_t steps[MT_MAX_RING_COUNTS];
    uint64_t *cpu_ns = &ring->counts[ring->count_count - 1], period_ns = (uint64_t)ring->period_ns;
    uint64_t periods = (counts[count - 1] - *cpu_ns + period_ns / 2) / period_ns;
    sample->missed = periods && !ring->sees_kernel && !follows_loss ? periods - 1 : 0;
    *cpu_ns = counts[count - 1];
    if (count != ring->count_count)
        return;
    for (size_t i = 0; i + 1 < count; i++) {
        steps[i] = counts[i] - ring->counts[i];
        ring->counts[i] = counts[i];
    }
    sample->steps = follows_loss ? NULL : steps;
}

static mt_ring_sample parse(mt_ring *ring, const struct perf_event_header *header,
                            bool follows_loss)
{
    const uint64_t *word = (const uint64_t *)(header + 1);
    mt_ring_sample sample = {.node_ns = (int64_t)word[0],
                             .in_kernel = (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
                                          PERF_RECORD_MISC_KERNEL};
    take_counts(ring, word + 2, word[1], follows_loss, &sample);
    word += 2 + word[1];
    if (*word++ == PERF_SAMPLE_REGS_ABI_NONE)
        return sample;
    sample.registers = word;
    word += __builtin_popcountll(mt_unwind_register_mask());
    sample.stack = word + 1;
    sample.stack_bytes = *word ? word[1 + *word / 8] : 0;
    return sample;
}

void mt_ring_drain(mt_ring *ring, void (*take)(void *context, const mt_ring_sample *sample),
                   void *context)
{
    bool follows_loss = false;
    for (uint64_t head = head_of(ring); ring->page->data_tail != head;) {
        const struct perf_event_header *header = next_record(ring);
        if (header->type == PERF_RECORD_SAMPLE) {
            mt_ring_sample sample = parse(ring, header, follows_loss);
            take(context, &sample);
        }
        follows_loss = header->type != PERF_RECORD_SAMPLE;
        __atomic_store_n(&ring->page->data_tail, ring->page->data_tail + header->size,
                         __ATOMIC_RELEASE);
    }
}
