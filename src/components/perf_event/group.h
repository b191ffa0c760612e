/* An open group of counters, as the kernel holds it.
 *
 * A counter has one part (a descriptor) for each place where it counts: each kind of core, or each
 * package of the node. Parts that can be scheduled together form a team: a perf_event group, which
 * one call starts, stops or reads. Mostly every counter has one part, and all are in one team. */
#ifndef MT_COMPONENTS_PERF_EVENT_GROUP_H
#define MT_COMPONENTS_PERF_EVENT_GROUP_H

#include "base/array.h"
#include "base/descriptor.h"
#include "components/perf_event/names.h"

enum { MT_PERF_TEAM_SIZE = 64 };

/* In the order in which the kernel gives one counter. */
typedef struct {
    uint64_t count, enabled_ns, running_ns;
} mt_perf_reading;

typedef struct {
    mt_descriptor descriptor;
    size_t counter, team;
    mt_perf_reading last, base;
    struct perf_event_mmap_page *page; /* or NULL */
    uint64_t period;
} mt_perf_part;

typedef struct {
    mt_descriptor leader; /* a copy of its first part's */
    int cpu;
    uint32_t pmu;
    bool is_exclusive; /* takes no more parts */
    size_t size;
    uint32_t parts[MT_PERF_TEAM_SIZE];
} mt_perf_team;

typedef enum {
    MT_PERF_SUM,          /* parts count side by side, and each is scaled by itself */
    MT_PERF_ALTERNATE,    /* the thread is on one part's kind of core at a time */
    MT_PERF_NEVER_SCALED, /* it counts only where it was asked to, and that is its value */
} mt_perf_rule;

typedef struct {
    const mt_counter *counter;
    mt_perf_rule rule;
    size_t first_part, part_count;
} mt_perf_member;

typedef struct {
    mt_group_options options;
    MT_ARRAY(mt_perf_member) members;
    MT_ARRAY(mt_perf_part) parts;
    MT_ARRAY(mt_perf_team) teams;
    unsigned generation; /* of the process that has the pages */
    bool is_enabled;
    bool is_fresh;      /* disabled since its last reading, which therefore still holds */
    bool is_mappable;   /* every part is a hardware counter of the thread that opened it */
    bool is_mapped;     /* every part has a page that allows reading in user space */
    bool has_sampling;  /* some part has a period */
    bool reads_plainly; /* a team at a time, through descriptors that need no check */
    mt_coverage coverage;
} mt_perf_group;

#endif
