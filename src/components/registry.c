#include "components/registry.h"

extern const mt_component mt_perf_event_component, mt_mx_component, mt_infiniband_component,
    mt_cxi_component, mt_net_component;

const mt_component *const mt_components[] = {
    &mt_perf_event_component, &mt_mx_component,  &mt_infiniband_component,
    &mt_cxi_component,        &mt_net_component, NULL,
};
