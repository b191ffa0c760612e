/* The core's components as PAPI describes them. */
#ifndef MT_PAPI_COMPONENTS_H
#define MT_PAPI_COMPONENTS_H

#include <signal.h>

#include "core/event_set.h"
#include "papi/errors.h"

#define MT_PAPI_SIGNAL (SIGRTMIN + 2) /* for overflows */

enum { MT_PAPI_MAX_COMPONENTS = 16, MT_PAPI_NO_COMPONENT = -1 };

typedef struct {
    int domain, granularity;
} mt_papi_scope;

/* Fails unless `component` is an index of mt_components. */
int mt_papi_need_component(int component);
/* Fails also if the program has disabled it. */
int mt_papi_need_enabled(int component);
int mt_papi_component_of(const mt_event *event);
mt_papi_scope mt_papi_default_scope(int component);
void mt_papi_set_default_scope(int component, mt_papi_scope scope);
void mt_papi_components_reset(void);

/* The core's options for the calling thread. */
mt_group_options mt_papi_group_options(mt_papi_scope scope);

#endif
