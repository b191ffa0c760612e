/* NVIDIA's GPUs, through the driver's management library. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "components/nvml/library.h"
#include "components/polled.h"
#include "components/sysfs.h"

enum { MOST_PROCESSES = 1024 };

/* One way of a PCIe 5 link of 16 lanes, on which a count of 32 bits wraps in 67 ms. */
static const double MOST_PCIE_BYTES_PER_SECOND = 64e9;

typedef struct {
    mt_polled polled;
    mt_nvml_device device;
    unsigned field;
} gpu_counter;

MT_DEFINE_CATALOG(mt_nvml_component)

#define CALL(function, polled, ...)                                                                \
    (mt_nvml.function                                                                              \
         ? mt_nvml_check(mt_nvml.function(((const gpu_counter *)(polled))->device, __VA_ARGS__))   \
         : mt_fail(MT_ERR_UNAVAILABLE, "the driver is too old"))

static mt_status read_energy(const mt_polled *polled, uint64_t *raw)
{
    unsigned long long millijoules = 0;
    MT_TRY(CALL(energy, polled, &millijoules));
    *raw = millijoules;
    return MT_OK;
}

static mt_status read_power(const mt_polled *polled, uint64_t *raw)
{
    unsigned milliwatts = 0;
    MT_TRY(CALL(power, polled, &milliwatts));
    *raw = milliwatts;
    return MT_OK;
}

static mt_status read_gpu_utilization(const mt_polled *polled, uint64_t *raw)
{
    mt_nvml_utilization percent = {0};
    MT_TRY(CALL(utilization, polled, &percent));
    *raw = percent.gpu;
    return MT_OK;
}

static mt_status read_memory_utilization(const mt_polled *polled, uint64_t *raw)
{
    mt_nvml_utilization percent = {0};
    MT_TRY(CALL(utilization, polled, &percent));
    *raw = percent.memory;
    return MT_OK;
}

static mt_status read_memory(const mt_polled *polled, uint64_t *raw)
{
    mt_nvml_memory bytes = {0};
    MT_TRY(CALL(memory, polled, &bytes));
    *raw = bytes.used;
    return MT_OK;
}

/* NVLink's are summed over all links. */
static mt_status read_field(const mt_polled *polled, uint64_t *raw)
{
    mt_nvml_field field = {.id = ((const gpu_counter *)polled)->field,
                           .scope = polled->range ? 0 : UINT_MAX};
    MT_TRY(CALL(fields, polled, 1, &field));
    MT_TRY(mt_nvml_check(field.result));
    *raw = field.type == MT_NVML_UNSIGNED_INT ? field.value.narrow : field.value.wide;
    if (polled->range)
        *raw %= polled->range;
    return MT_OK;
}

enum { DEFAULT = MT_COUNTER_DEFAULT, GAUGE = MT_COUNTER_GAUGE };

typedef struct {
    const char *name, *description, *unit;
    uint64_t scale;
    unsigned flags, field;
    mt_status (*read)(const mt_polled *polled, uint64_t *raw);
} quantity;

/* PCIe's are no defaults: they need the driver's attention 60 times a second. */
static const quantity quantities[] = {
    {"total_energy_consumption", "Energy of the GPU", "uJ", 1000, DEFAULT | MT_COUNTER_ENERGY, 0,
     read_energy},
    {"gpu_utilization", "Share of the last second or less in which a kernel ran", "%", 1,
     DEFAULT | GAUGE, 0, read_gpu_utilization},
    {"memory_utilization", "Share of the last second or less in which its memory was busy", "%", 1,
     GAUGE, 0, read_memory_utilization},
    {"allocated_memory", "Memory in use, the driver's included", "bytes", 1, DEFAULT | GAUGE, 0,
     read_memory},
    {"power", "Present power", "mW", 1, GAUGE, 0, read_power},
    {"nvlink_tx_bytes", "Data sent over NVLink", "bytes", 1024, DEFAULT, MT_NVML_LINK_TX,
     read_field},
    {"nvlink_rx_bytes", "Data received over NVLink", "bytes", 1024, DEFAULT, MT_NVML_LINK_RX,
     read_field},
    {"pcie_tx_bytes", "Bytes sent over PCIe, headers included", "bytes", 1, MT_COUNTER_POLLED,
     MT_NVML_PCIE_TX, read_field},
    {"pcie_rx_bytes", "Bytes received over PCIe, headers included", "bytes", 1, MT_COUNTER_POLLED,
     MT_NVML_PCIE_RX, read_field},
};

/* What a GPU or its driver does not offer is left out. */
static mt_status add_counter(mt_nvml_device device, const char *gpu, const quantity *what)
{
    gpu_counter tried = {{.read = what->read}, device, what->field};
    if (what->flags & MT_COUNTER_POLLED)
        tried.polled = (mt_polled){what->read, UINT64_C(1) << 32, MOST_PCIE_BYTES_PER_SECOND};
    uint64_t raw;
    if (what->read(&tried.polled, &raw) != MT_OK)
        return MT_OK;
    gpu_counter *kept = malloc(sizeof *kept);
    if (!kept)
        return mt_fail_memory();
    *kept = tried;
    mt_status status = mt_catalog_add(
        &catalog,
        (mt_counter){.name = mt_pool_print(&catalog.texts, "nvml:::%s:%s", gpu, what->name),
                     .description = what->description,
                     .unit = what->unit,
                     .scale = what->scale,
                     .flags = what->flags,
                     .data = kept});
    if (status != MT_OK)
        free(kept);
    return status;
}

/* A batch system closes the GPUs of other jobs to this one. */
static mt_status add_gpu(unsigned index)
{
    mt_nvml_device device;
    char model[MT_NVML_NAME_SIZE] = "";
    if (mt_nvml.device_at(index, &device) != MT_NVML_SUCCESS ||
        mt_nvml.name(device, model, sizeof model - 1) != MT_NVML_SUCCESS)
        return MT_OK;
    for (char *space = model; (space = strchr(space, ' '));)
        *space = '_';
    const char *gpu = mt_pool_print(&catalog.texts, "%s:device_%u", model, index);
    if (!gpu)
        return mt_fail_memory();
    for (size_t i = 0; i < MT_COUNT(quantities); i++)
        MT_TRY(add_counter(device, gpu, &quantities[i]));
    return MT_OK;
}

static mt_status discover(void)
{
    unsigned count = 0;
    MT_TRY(mt_nvml_start());
    MT_TRY(mt_nvml_check(mt_nvml.device_count(&count)));
    for (unsigned i = 0; i < count; i++)
        MT_TRY(add_gpu(i));
    if (!catalog.counters.count)
        return mt_fail(MT_ERR_UNAVAILABLE, "NVML shows no GPU that this process may use");
    return MT_OK;
}

/* The model may be left out: "nvml:::device_0:power". */
static mt_status find(const char *name, const mt_counter **counter)
{
    const char *rest = strstr(name, ":::");
    for (size_t i = 0; rest && (*counter = list(i)); i++)
        if (!strcasecmp(strstr((*counter)->name, ":device_") + 1, rest + strlen(":::")))
            return MT_OK;
    return mt_catalog_find(&catalog, name, counter);
}

static bool is_present(void)
{
    return mt_sysfs_exists("/dev/nvidiactl");
}

static bool lists_any(mt_nvml_list_processes list_processes, mt_nvml_device device,
                      const pid_t *processes, size_t count)
{
    mt_nvml_process *running = calloc(MOST_PROCESSES, sizeof *running);
    unsigned running_count = MOST_PROCESSES;
    bool is_listed = false;
    if (running && list_processes &&
        list_processes(device, &running_count, running) == MT_NVML_SUCCESS)
        for (size_t i = 0; i < running_count; i++)
            for (size_t k = 0; k < count; k++)
                is_listed |= running[i].pid == (unsigned)processes[k];
    free(running);
    return is_listed;
}

static void mark_used(const mt_counter *const *counters, size_t count, const pid_t *processes,
                      size_t process_count, bool *is_used)
{
    mt_nvml_device before = NULL;
    for (size_t i = 0; i < count; i++) {
        mt_nvml_device device = ((const gpu_counter *)counters[i]->data)->device;
        is_used[i] = i && device == before
                         ? is_used[i - 1]
                         : lists_any(mt_nvml.processes, device, processes, process_count) ||
                               lists_any(mt_nvml.mps_clients, device, processes, process_count);
        before = device;
    }
}

const mt_component mt_nvml_component = {
    .name = "nvml",
    .description = "Energy, utilization, memory and links of NVIDIA GPUs",
    .allocates = true,
    .probe = probe,
    .list = list,
    .find = find,
    MT_POLLED_SLOTS,
    .is_present = is_present,
    .mark_used = mark_used,
};
