/* The interconnect components. All their counters are the node's. */
#ifndef MT_COMPONENTS_REGISTRY_H
#define MT_COMPONENTS_REGISTRY_H

#include "core/component.h"

extern const mt_component mt_mx_component, mt_infiniband_component, mt_cxi_component,
    mt_net_component;

/* Whether probing mx would find a command to run. Starts nothing. */
bool mt_mx_is_installed(void);

#endif
