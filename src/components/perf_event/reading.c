#include "components/perf_event/reading.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "base/inline.h"
#include "components/io/own.h"
#include "components/perf_event/user_read.h"
#include "components/process.h"

/* The parts of a counter that alternates are switched and read one after another, so their running
 * times add up to the enabled time only nearly. */
static const double ALTERNATING_SHARE_COMPLETE = 0.99;

mt_status mt_perf_fail(const char *verb)
{
    if (errno == EBADF)
        return mt_fail(MT_ERR_SYSTEM,
                       "cannot %s the counters: the program has closed their descriptors", verb);
    return mt_fail(MT_ERR_SYSTEM, "cannot %s the counters: %m", verb);
}

static inline int number_of(const mt_perf_group *group, const mt_descriptor *descriptor)
{
    return group->options.is_programs_own ? descriptor->number : mt_descriptor_number(descriptor);
}

mt_status mt_perf_enable(void *opened, bool on)
{
    mt_perf_group *group = opened;
    group->is_enabled = on;
    group->is_fresh = false;
    for (size_t i = 0; i < group->teams.count; i++)
        if (ioctl(number_of(group, &group->teams.rows[i].leader),
                  on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0))
            return mt_perf_fail(on ? "start" : "stop");
    return MT_OK;
}

/* Inlined up to mt_perf_read: after a system call the CPU mispredicts the return from each frame.
 */

/* Unlike read, this is no cancellation point. */
MT_INLINE ssize_t read_directly(int descriptor, void *data, ssize_t size)
{
#ifdef __x86_64__
    ssize_t result = SYS_read;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"((long)descriptor), "S"(data), "d"(size)
                     : "rcx", "r11", "memory");
    if (result < 0)
        errno = (int)-result;
    return result;
#else
    return syscall(SYS_read, descriptor, data, size);
#endif
}

static mt_status fail_read(ssize_t got)
{
    return got < 0 ? mt_perf_fail("read")
                   : mt_fail(MT_ERR_SYSTEM, "the kernel has taken the counters away");
}

static mt_status read_parts(mt_perf_group *group)
{
    for (size_t i = 0; i < group->parts.count; i++) {
        mt_perf_part *part = &group->parts.rows[i];
        mt_perf_reading data = {0};
        ssize_t got = read_directly(number_of(group, &part->descriptor), &data, sizeof data);
        if (got != sizeof data)
            return fail_read(got);
        part->last = data;
    }
    return MT_OK;
}

MT_INLINE mt_status read_teams(mt_perf_group *group, bool checks)
{
    for (size_t i = 0; i < group->teams.count; i++) {
        const mt_perf_team *team = &group->teams.rows[i];
        struct {
            uint64_t size, enabled_ns, running_ns,
                counts[MT_PERF_TEAM_SIZE + 1]; /* one may have joined */
        } data;
        ssize_t size = (ssize_t)((3 + team->size) * sizeof(uint64_t));
        ssize_t got = read_directly(checks ? number_of(group, &team->leader) : team->leader.number,
                                    &data, sizeof data);
        if (checks) {
            mt_io_own_read(got);
            mt_io_counter_bytes += got > 0 ? (uint64_t)got : 0;
        }
        if (got < size)
            return fail_read(got);
        for (size_t k = 0; k < team->size; k++)
            group->parts.rows[team->parts[k]].last =
                (mt_perf_reading){data.counts[k], data.enabled_ns, data.running_ns};
    }
    return MT_OK;
}

static __attribute__((noinline)) mt_status read_with_care(mt_perf_group *group)
{
    return mt_perf_reads_teams(&group->options) ? read_teams(group, true) : read_parts(group);
}

MT_INLINE mt_status refresh(mt_perf_group *group)
{
    if (group->is_fresh)
        return MT_OK;
    MT_TRY(group->reads_plainly ? read_teams(group, false) : read_with_care(group));
    group->is_fresh = !group->is_enabled;
    return MT_OK;
}

mt_status mt_perf_refresh(mt_perf_group *group)
{
    return refresh(group);
}

static inline mt_perf_reading since_base(const mt_perf_part *part)
{
    return (mt_perf_reading){part->last.count - part->base.count,
                             part->last.enabled_ns - part->base.enabled_ns,
                             part->last.running_ns - part->base.running_ns};
}

static uint64_t estimate(mt_perf_reading reading, mt_perf_rule rule, mt_coverage *coverage)
{
    double share = (double)reading.running_ns / (double)reading.enabled_ns;
    if (rule == MT_PERF_ALTERNATE && share >= ALTERNATING_SHARE_COMPLETE)
        return reading.count;
    if (share < coverage->share)
        coverage->share = share;
    if (rule == MT_PERF_NEVER_SCALED)
        return reading.count;
    coverage->scaled = true;
    if (!reading.running_ns)
        return 0;
    double scaled = (double)reading.count / share;
    return scaled < (double)INT64_MAX ? (uint64_t)scaled : INT64_MAX;
}

static inline uint64_t finish(mt_perf_reading reading, mt_perf_rule rule, mt_coverage *coverage)
{
    return reading.running_ns >= reading.enabled_ns ? reading.count
                                                    : estimate(reading, rule, coverage);
}

static uint64_t combine(const mt_perf_part *parts, const mt_perf_member *member,
                        mt_coverage *coverage)
{
    mt_perf_reading all = {0, UINT64_MAX, 0};
    uint64_t sum = 0;
    for (size_t i = 0; i < member->part_count; i++) {
        mt_perf_reading reading = since_base(&parts[i]);
        if (member->rule != MT_PERF_ALTERNATE)
            sum += finish(reading, member->rule, coverage);
        all.count += reading.count;
        all.running_ns += reading.running_ns;
        if (reading.enabled_ns < all.enabled_ns)
            all.enabled_ns = reading.enabled_ns;
    }
    return member->rule == MT_PERF_ALTERNATE ? finish(all, member->rule, coverage) : sum;
}

MT_INLINE mt_status read_by_system_call(mt_perf_group *group, uint64_t *values)
{
    MT_TRY(refresh(group));
    mt_coverage coverage = {.share = 1};
    for (size_t i = 0; i < group->members.count; i++) {
        const mt_perf_member *member = &group->members.rows[i];
        const mt_perf_part *parts = &group->parts.rows[member->first_part];
        values[i] = member->part_count == 1 ? finish(since_base(parts), member->rule, &coverage)
                                            : combine(parts, member, &coverage);
    }
    group->coverage = coverage;
    return MT_OK;
}

/* Once, before the first count, so that the work is in no one's numbers. */
static void map_pages(mt_perf_group *group)
{
    group->is_mappable = false;
    if (!MT_PERF_HAS_USER_READ || group->parts.count != group->members.count ||
        group->options.thread_id != mt_process_thread_id())
        return;
    for (size_t i = 0; i < group->parts.count; i++) {
        mt_perf_part *part = &group->parts.rows[i];
        if (!part->page) {
            void *page = mmap(NULL, (size_t)getpagesize(), PROT_READ, MAP_SHARED,
                              mt_descriptor_number(&part->descriptor), 0);
            if (page == MAP_FAILED) /* the user's share of locked memory is used up */
                return;
            part->page = page;
        }
        if (!part->page->cap_usr_rdpmc)
            return;
    }
    group->is_mapped = true;
}

/* False if a count would need scaling, or a counter is off the PMU. */
static inline bool read_in_user_space(const mt_perf_group *group, uint64_t *values)
{
    const mt_perf_part *part = group->parts.rows, *end = part + group->parts.count;
    for (; part < end; part++) {
        uint64_t count, lost_ns;
        if (!mt_perf_user_read(part->page, &count, &lost_ns) ||
            lost_ns != part->base.enabled_ns - part->base.running_ns)
            return false;
        *values++ = count - part->base.count;
    }
    return true;
}

mt_status mt_perf_read(void *opened, uint64_t *values)
{
    mt_perf_group *group = opened;
    /* In the child of a fork, which has no pages, the thread's id differs too. */
    if (group->is_mapped && group->is_enabled &&
        group->options.thread_id == mt_process_thread_id() && read_in_user_space(group, values)) {
        group->coverage = (mt_coverage){.share = 1};
        return MT_OK;
    }
    return read_by_system_call(group, values);
}

mt_status mt_perf_zero(void *opened, uint64_t *values)
{
    mt_perf_group *group = opened;
    if (group->is_mappable)
        map_pages(group);
    MT_TRY(read_by_system_call(group, values));
    for (size_t i = 0; i < group->parts.count; i++) {
        mt_perf_part *part = &group->parts.rows[i];
        part->base = part->last;
        /* A run's first overflow comes after a whole period, whatever the last run left. */
        if (part->period && !group->is_enabled)
            ioctl(number_of(group, &part->descriptor), PERF_EVENT_IOC_PERIOD, &part->period);
    }
    return MT_OK;
}
