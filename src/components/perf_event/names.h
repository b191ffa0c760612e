/* perf_event's counters by name. The only user of libpfm4. */
#ifndef MT_COMPONENTS_PERF_EVENT_NAMES_H
#define MT_COMPONENTS_PERF_EVENT_NAMES_H

#include <perfmon/perf_event.h>

#include "core/component.h"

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
const mt_counter *mt_perf_list(size_t index);
mt_status mt_perf_find(const char *name, const mt_counter **counter);

#endif
