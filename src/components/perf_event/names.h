/* perf_event's counters by name. The only user of libpfm4. */
#ifndef MT_COMPONENTS_PERF_EVENT_NAMES_H
#define MT_COMPONENTS_PERF_EVENT_NAMES_H

#include <perfmon/perf_event.h>

#include "components/component.h"

typedef enum {
    MT_PERF_SOFTWARE, /* counted by the kernel; joins any group */
    MT_PERF_GENERIC,  /* the kernel chooses the hardware event, for any kind of core */
    MT_PERF_CORE,     /* an event of one kind of core */
    MT_PERF_OTHER,    /* of a PMU of its own: uncore, RAPL, MSRs */
} mt_perf_kind;

/* The `data` of a counter. */
typedef struct {
    struct perf_event_attr attr;
    mt_perf_kind kind;
    int pfm_index;
    int cpu;             /* from ":cpu=N", or MT_EVERY_CPU */
    bool has_own_domain; /* from ":u" or ":k", or because its PMU tells no modes apart */
    const char *flaw;    /* why the name, though listed, does not encode as it is; or NULL */
} mt_perf_encoding;

mt_status mt_perf_probe(void);
/* A counter is made when it is first named, as a counter of `owner`. */
const mt_counter *mt_perf_list(const mt_component *owner, size_t index);
mt_status mt_perf_find(const mt_component *owner, const char *name, const mt_counter **counter);

/* A family of events that libpfm4 found here. */
typedef struct {
    const char *name;
    bool is_core;
    int counters, fixed_counters; /* of hardware; 0 if there are none or libpfm4 does not know */
} mt_perf_family;

/* False past the last. */
bool mt_perf_family_at(size_t index, mt_perf_family *family);

/* A unit mask or modifier that may follow an event's name. */
typedef struct {
    const char *name, *description;
    bool is_mask;
} mt_perf_qualifier;

/* False past the last. */
bool mt_perf_qualifier_at(const mt_counter *counter, size_t index, mt_perf_qualifier *qualifier);

#endif
