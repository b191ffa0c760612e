/* What a source of counters gives to the core, of which it knows nothing. */
#ifndef MT_COMPONENTS_COMPONENT_H
#define MT_COMPONENTS_COMPONENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

typedef struct mt_component mt_component;

enum {
    MT_COUNTER_NODE = 1 << 0,       /* the whole node's, other jobs included; else a thread's */
    MT_COUNTER_DEFAULT = 1 << 1,    /* a node counter that the wrapper samples unasked */
    MT_COUNTER_SENT = 1 << 2,       /* the one count of a port's bytes put on the wire */
    MT_COUNTER_RECEIVED = 1 << 3,   /* the one count of a port's bytes taken from the wire */
    MT_COUNTER_ERROR = 1 << 4,      /* a rise means a fault */
    MT_COUNTER_CONGESTION = 1 << 5, /* a rise means waiting for the network */
    MT_COUNTER_GAUGE = 1 << 6,      /* a level, not a running count */
    MT_COUNTER_SATURATES = 1 << 7,  /* stops at its maximum instead of wrapping */
    MT_COUNTER_ENERGY = 1 << 8,     /* of a part of the node that no other such counter covers */
    MT_COUNTER_ALL_ENERGY = 1 << 9, /* of the whole node, and so of those parts too */
    MT_COUNTER_POLLED = 1 << 10,    /* wraps so soon that its component watches it */
};

/* One native counter. Its component owns it and keeps it until the process ends. */
typedef struct {
    const mt_component *component;
    const char *name; /* in full and as documented: "mx:::COUNTERS_UPTIME" */
    const char *description;
    const char *unit; /* of the raw value times `scale`; "" for a plain count */
    uint64_t scale;   /* 4 for InfiniBand's words; PAPI gives raw values, traces scaled ones */
    unsigned bits;    /* where the raw value wraps or saturates; 64 if it does not */
    unsigned flags;
    void *data; /* the component's own */
} mt_counter;

/* How a group counts: thread, domain, multiplexing. Components of node counters ignore it. */
typedef struct mt_group_options mt_group_options;

enum { MT_DOMAIN_USER = 1, MT_DOMAIN_KERNEL = 2, MT_DOMAIN_HYPERVISOR = 4 };
enum { MT_EVERY_THREAD = -1, MT_EVERY_CPU = -1 };

struct mt_group_options {
    pid_t thread_id; /* or MT_EVERY_THREAD, on one CPU */
    int cpu;         /* or MT_EVERY_CPU */
    unsigned domain;
    bool inherit;   /* also counts the threads and processes that the thread starts later */
    bool multiplex; /* counters take turns, so any number fit */
    /* The program has asked for these counters itself, so it does not close their descriptors:
     * reading and switching them then take no system call to check that. */
    bool is_programs_own;
    int signal; /* for overflows; sent to the thread that opens the group */
    /* Given to `open` only: for each counter, the counts between overflows, or 0. May be NULL. */
    const uint64_t *periods;
};

/* One thread, in user mode. */
#define MT_GROUP_OPTIONS_OF(thread)                                                                \
    ((mt_group_options){.thread_id = (thread), .cpu = MT_EVERY_CPU, .domain = MT_DOMAIN_USER})

/* How much of the time since zero a group's least served counter ran. */
typedef struct {
    double share;
    bool scaled; /* the counts were divided by their shares */
} mt_coverage;

/* Every slot may be called from any thread; a group is used by one thread at a time. */
struct mt_component {
    const char *name; /* the prefix of its events */
    const char *description;
    bool runs_command; /* a reading takes milliseconds and starts a child */
    bool allocates;    /* a reading may, so no signal handler can take one */
    bool is_local;     /* its counters are a thread's or a process's, and none is the node's */

    /* Discovers the counters, once, and says why if there are none. `list` and `find` call it. */
    mt_status (*probe)(void);
    /* The counter at `index`, or NULL past the last. */
    const mt_counter *(*list)(size_t index);
    /* By full name, in any letter case. */
    mt_status (*find)(const char *name, const mt_counter **counter);

    mt_status (*open)(const mt_counter *const *counters, size_t count,
                      const mt_group_options *options, void **group);
    /* NULL for counters that always run. */
    mt_status (*enable)(void *group, bool on);
    /* Fresh raw values, in the order given to `open`. The core takes the differences. */
    mt_status (*read)(void *group, uint64_t *values);
    void (*close)(void *group);

    /* The rest is optional. */

    /* Whether `probe` might find counters, told at no cost. */
    bool (*is_present)(void);
    /* For devices that jobs share out: whether one of the processes uses each counter's now. */
    void (*mark_used)(const mt_counter *const *counters, size_t count, const pid_t *processes,
                      size_t process_count, bool *is_used);
    /* Like `list`, with only the counters of MT_COUNTER_DEFAULT, where listing all is slow. */
    const mt_counter *(*list_defaults)(size_t index);
    /* Appends counters to a disabled group, all or none, more cheaply than opening it anew. */
    mt_status (*extend)(void *group, const mt_counter *const *counters, size_t count);
    /* For a component that scales, and so must take the differences itself: `read` gives the counts
     * since this call, and they may fall. `values` gets the counts until then. */
    mt_status (*zero)(void *group, uint64_t *values);
    /* For counters that can be set: a program's PAPI_write. */
    mt_status (*write)(void *group, size_t index, uint64_t value);
    /* Whether this machine has the PMU that libpfm4 calls so, in any letter case. */
    bool (*has_pmu)(const char *name);
    mt_coverage (*coverage)(const void *group);
    /* The descriptor that leads the group's first perf_event group, if that runs whenever the
     * thread does, and the number of its counts; else -1. */
    int (*team)(const void *group, size_t *size);
    /* Where the counter at `index` is among those counts, or -1. */
    int (*place_in_team)(const void *group, size_t index);
    /* The index of the counter whose overflow signal has this si_fd, or -1. */
    int (*sampled_index)(const void *group, int descriptor);
};

#endif
