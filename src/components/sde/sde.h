/* Software-defined events: the counters that a program's libraries register with PAPI's libsde. */
#ifndef MT_COMPONENTS_SDE_SDE_H
#define MT_COMPONENTS_SDE_SDE_H

#include "components/component.h"

extern const mt_component mt_sde_component;

/* libsde's number for a counter of this component. */
uint32_t mt_sde_id(const mt_counter *counter);

#endif
