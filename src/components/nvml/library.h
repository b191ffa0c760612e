/* The part of NVIDIA's management library that is used, loaded at run time. It is declared here,
 * after nvml.h, so that building needs no CUDA. */
#ifndef MT_COMPONENTS_NVML_LIBRARY_H
#define MT_COMPONENTS_NVML_LIBRARY_H

#include <stdint.h>

#include "base/error.h"

enum { MT_NVML_SUCCESS = 0, MT_NVML_NAME_SIZE = 96 };

/* Fields. Those of NVLink are in KiB; those of PCIe are in bytes, and have 32 bits. */
enum { MT_NVML_LINK_TX = 138, MT_NVML_LINK_RX = 139, MT_NVML_PCIE_TX = 197, MT_NVML_PCIE_RX = 198 };
enum { MT_NVML_UNSIGNED_INT = 1 };

typedef struct mt_nvml_device *mt_nvml_device;

typedef struct {
    unsigned gpu, memory;
} mt_nvml_utilization;

typedef struct {
    unsigned long long total, free, used;
} mt_nvml_memory;

typedef struct {
    unsigned id, scope;
    long long timestamp, latency_us;
    int type, result;
    union {
        unsigned narrow;
        unsigned long long wide;
    } value;
} mt_nvml_field;

typedef struct {
    unsigned pid;
    unsigned long long memory_bytes;
} mt_nvml_process;

typedef int (*mt_nvml_list_processes)(mt_nvml_device, unsigned *count, mt_nvml_process *);

/* All but the first five are NULL where the driver is too old to have them. */
typedef struct {
    int (*init)(void);
    const char *(*error_text)(int result);
    int (*device_count)(unsigned *count);
    int (*device_at)(unsigned index, mt_nvml_device *);
    int (*name)(mt_nvml_device, char *name, unsigned size);
    int (*utilization)(mt_nvml_device, mt_nvml_utilization *);
    int (*memory)(mt_nvml_device, mt_nvml_memory *);
    int (*energy)(mt_nvml_device, unsigned long long *millijoules);
    int (*power)(mt_nvml_device, unsigned *milliwatts);
    int (*fields)(mt_nvml_device, int count, mt_nvml_field *);
    mt_nvml_list_processes processes, mps_clients;
} mt_nvml_library;

extern mt_nvml_library mt_nvml;

/* Loads and starts the library, for good. That may take seconds. */
mt_status mt_nvml_start(void);

/* The status of a call's result, with the library's words for a failure. */
mt_status mt_nvml_check(int result);

#endif
