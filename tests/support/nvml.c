/* A stand-in for libnvidia-ml.so.1, after NVIDIA's nvml.h. GPU N's values are the files of
 * now/gpuN/ in a stand-in machine; what has no file is not supported. The file usersN lists the
 * processes on it, and while there is a file "asleep" the driver does not start. */
#include <stdint.h>

#include "support/stages.h"

enum { SUCCESS, UNINITIALIZED, INVALID_ARGUMENT, NOT_SUPPORTED, NO_PERMISSION };
enum { UNSIGNED_INT = 1, UNSIGNED_LONG_LONG = 3 };

typedef struct {
    unsigned int fieldId, scopeId;
    long long timestamp, latencyUsec;
    int valueType, nvmlReturn;
    union {
        double dVal;
        unsigned int uiVal;
        unsigned long long ullVal;
    } value;
} nvmlFieldValue_t;

typedef struct {
    unsigned int pid;
    unsigned long long usedGpuMemory;
} nvmlProcessInfo_v1_t;

typedef uintptr_t device; /* the index, plus 1 */

static FILE *open_for(const char *format, device gpu, const char *name)
{
    char relative[64], path[PATH_MAX];
    snprintf(relative, sizeof relative, format, (int)gpu - 1, name);
    return fopen(in_machine(relative, path), "r");
}

static int get(device gpu, const char *name, unsigned long long *value)
{
    FILE *file = open_for("now/gpu%d/%s", gpu, name);
    int found = file && fscanf(file, "%llu", value) == 1;
    if (file)
        fclose(file);
    return found ? SUCCESS : NOT_SUPPORTED;
}

int nvmlInit_v2(void)
{
    char path[PATH_MAX];
    while (access(in_machine("asleep", path), F_OK) == 0)
        usleep(1000);
    return SUCCESS;
}

const char *nvmlErrorString(int result)
{
    return result == NOT_SUPPORTED ? "Not Supported" : "Unknown Error";
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    unsigned long long unused;
    for (*count = 0; get(*count + 1, "closed", &unused) == SUCCESS;)
        ++*count;
    return SUCCESS;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, device *gpu)
{
    unsigned long long is_closed = 1;
    get(*gpu = index + 1, "closed", &is_closed);
    return is_closed ? NO_PERMISSION : SUCCESS;
}

int nvmlDeviceGetName(device gpu, char *name, unsigned length)
{
    (void)gpu;
    snprintf(name, length, "NVIDIA H100");
    return SUCCESS;
}

int nvmlDeviceGetUtilizationRates(device gpu, unsigned rates[2])
{
    unsigned long long percent = 0;
    int result = get(gpu, "busy", &percent);
    rates[0] = (unsigned)percent;
    rates[1] = (unsigned)percent / 2;
    return result;
}

int nvmlDeviceGetMemoryInfo(device gpu, unsigned long long total_free_used[3])
{
    int result = get(gpu, "used", &total_free_used[2]);
    total_free_used[0] = 80ULL << 30;
    total_free_used[1] = total_free_used[0] - total_free_used[2];
    return result;
}

int nvmlDeviceGetTotalEnergyConsumption(device gpu, unsigned long long *millijoules)
{
    return get(gpu, "millijoules", millijoules);
}

/* A value of 32 bits leaves the rest of the union undefined. Only the sum of all links is there. */
int nvmlDeviceGetFieldValues(device gpu, int count, nvmlFieldValue_t *fields)
{
    for (nvmlFieldValue_t *field = fields; field < fields + count; field++) {
        char name[16];
        unsigned long long value = 0;
        int is_pcie = field->fieldId == 197 || field->fieldId == 198;
        snprintf(name, sizeof name, "%u", field->fieldId);
        field->nvmlReturn =
            is_pcie || field->scopeId == UINT_MAX ? get(gpu, name, &value) : INVALID_ARGUMENT;
        field->valueType = is_pcie ? UNSIGNED_INT : UNSIGNED_LONG_LONG;
        field->value.ullVal = is_pcie ? ~0ULL : value;
        if (is_pcie)
            field->value.uiVal = (unsigned)value;
    }
    return SUCCESS;
}

int nvmlDeviceGetComputeRunningProcesses(device gpu, unsigned *count, nvmlProcessInfo_v1_t *infos)
{
    char path[PATH_MAX];
    unsigned room = *count;
    FILE *file = open_for("users%d%s", gpu, "");
    for (*count = 0; file && *count < room && fscanf(file, "%u", &infos[*count].pid) == 1;)
        infos[(*count)++].usedGpuMemory = 1 << 20;
    if (file)
        fclose(file);
    if ((file = fopen(in_machine("asked", path), "w")))
        fclose(file);
    return SUCCESS;
}
