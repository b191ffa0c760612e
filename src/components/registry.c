#include "components/registry.h"

extern const mt_component mt_perf_event_component, mt_mx_component, mt_infiniband_component,
    mt_cxi_component, mt_net_component, mt_powercap_component, mt_pm_counters_component,
    mt_lustre_component, mt_nvml_component, mt_io_component, mt_sde_component,
    mt_sysdetect_component;

/* A place here is PAPI's index of the component, so new ones go last. */
const mt_component *const mt_components[] = {
    &mt_perf_event_component,
    &mt_mx_component,
    &mt_infiniband_component,
    &mt_cxi_component,
    &mt_net_component,
    &mt_powercap_component,
    &mt_pm_counters_component,
    &mt_lustre_component,
    &mt_nvml_component,
    &mt_io_component,
    &mt_sde_component,
    &mt_sysdetect_component,
    NULL,
};
