#include "components/nvml/library.h"

#include <dlfcn.h>
#include <string.h>

#include "base/array.h"

enum { REQUIRED = 5 };

mt_nvml_library mt_nvml;

/* The process lists are asked for in their first version, whose layout no driver has changed. */
static const struct {
    const char *name;
    void *slot;
} functions[] = {
    {"nvmlInit_v2", &mt_nvml.init},
    {"nvmlErrorString", &mt_nvml.error_text},
    {"nvmlDeviceGetCount_v2", &mt_nvml.device_count},
    {"nvmlDeviceGetHandleByIndex_v2", &mt_nvml.device_at},
    {"nvmlDeviceGetName", &mt_nvml.name},
    {"nvmlDeviceGetUtilizationRates", &mt_nvml.utilization},
    {"nvmlDeviceGetMemoryInfo", &mt_nvml.memory},
    {"nvmlDeviceGetTotalEnergyConsumption", &mt_nvml.energy},
    {"nvmlDeviceGetPowerUsage", &mt_nvml.power},
    {"nvmlDeviceGetFieldValues", &mt_nvml.fields},
    {"nvmlDeviceGetComputeRunningProcesses", &mt_nvml.processes},
    {"nvmlDeviceGetMPSComputeRunningProcesses", &mt_nvml.mps_clients},
};

mt_status mt_nvml_check(int result)
{
    if (result == MT_NVML_SUCCESS)
        return MT_OK;
    return mt_fail(MT_ERR_UNAVAILABLE, "NVML says: %s", mt_nvml.error_text(result));
}

mt_status mt_nvml_start(void)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return mt_fail(MT_ERR_UNAVAILABLE, "no NVIDIA driver: libnvidia-ml.so.1 cannot be loaded");
    for (size_t i = 0; i < MT_COUNT(functions); i++) {
        void *function = dlsym(library, functions[i].name);
        if (!function && i < REQUIRED)
            return mt_fail(MT_ERR_UNAVAILABLE, "libnvidia-ml.so.1 lacks %s", functions[i].name);
        memcpy(functions[i].slot, &function, sizeof function);
    }
    return mt_nvml_check(mt_nvml.init());
}
