/* The list of components. */
#ifndef MT_COMPONENTS_REGISTRY_H
#define MT_COMPONENTS_REGISTRY_H

#include "components/component.h"

/* Ended by NULL; perf_event is the first. */
extern const mt_component *const mt_components[];

#endif
