/* PAPI_get_hardware_info: the first CPU, as the kernel describes it. What is unknown stays 0. */
#include <glob.h>
#include <papi.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "base/array.h"
#include "papi/extras/kernel_files.h"

#define CPU0 "/sys/devices/system/cpu/cpu0/"
#define CACHE CPU0 "cache/index%d/"

static const struct {
    int code;
    const char *name;
} vendors[] = {
    {PAPI_VENDOR_INTEL, "GenuineIntel"},
    {PAPI_VENDOR_AMD, "AuthenticAMD"},
    {PAPI_VENDOR_ARM_ARM, "ARM_ARM"},
    {PAPI_VENDOR_ARM_BROADCOM, "ARM_BROADCOM"},
    {PAPI_VENDOR_ARM_CAVIUM, "ARM_CAVIUM"},
    {PAPI_VENDOR_ARM_FUJITSU, "ARM_FUJITSU"},
    {PAPI_VENDOR_ARM_HISILICON, "ARM_HISILICON"},
    {PAPI_VENDOR_ARM_APM, "ARM_APM"},
    {PAPI_VENDOR_ARM_QUALCOMM, "ARM_QUALCOMM"},
};

static PAPI_hw_info_t hardware;

static int number(const char *cpuinfo, const char *key)
{
    return (int)strtol(mt_kernel_field(cpuinfo, key), NULL, 0);
}

static void copy_line(char target[PAPI_MAX_STR_LEN], const char *text)
{
    snprintf(target, PAPI_MAX_STR_LEN, "%.*s", (int)strcspn(text, "\n"), text);
}

static void identify_arm(const char *cpuinfo, int implementer)
{
    hardware.vendor = PAPI_VENDOR_ARM;
    copy_line(hardware.vendor_string, "ARM");
    for (size_t i = 0; i < MT_COUNT(vendors); i++)
        if (vendors[i].code == implementer) {
            hardware.vendor = implementer;
            copy_line(hardware.vendor_string, vendors[i].name);
        }
    hardware.cpuid_family = number(cpuinfo, "CPU architecture");
    hardware.cpuid_model = number(cpuinfo, "CPU part");
    hardware.cpuid_stepping = number(cpuinfo, "CPU variant");
    hardware.revision = (float)number(cpuinfo, "CPU revision");
    snprintf(hardware.model_string, sizeof hardware.model_string, "ARMv%d part 0x%x",
             hardware.cpuid_family, (unsigned)hardware.cpuid_model);
}

static void identify_x86(const char *cpuinfo)
{
    copy_line(hardware.vendor_string, mt_kernel_field(cpuinfo, "vendor_id"));
    for (size_t i = 0; i < MT_COUNT(vendors); i++)
        if (strcmp(vendors[i].name, hardware.vendor_string) == 0)
            hardware.vendor = vendors[i].code;
    hardware.cpuid_family = number(cpuinfo, "cpu family");
    hardware.cpuid_model = number(cpuinfo, "model");
    hardware.cpuid_stepping = number(cpuinfo, "stepping");
    hardware.revision = (float)hardware.cpuid_stepping;
    copy_line(hardware.model_string, mt_kernel_field(cpuinfo, "model name"));
}

static void find_frequency(const char *cpuinfo)
{
    int mhz = (int)(mt_kernel_number(CPU0 "cpufreq/cpuinfo_max_freq") / 1000);
    if (!mhz)
        mhz = number(cpuinfo, "cpu MHz");
#ifdef __aarch64__
    /* Without cpufreq, the system counter is the only clock whose rate Linux knows. */
    if (!mhz) {
        uint64_t hz;
        __asm__("mrs %0, cntfrq_el0" : "=r"(hz));
        mhz = (int)(hz / 1000000);
    }
#endif
    int least_mhz = (int)(mt_kernel_number(CPU0 "cpufreq/cpuinfo_min_freq") / 1000);
    hardware.cpu_min_mhz = least_mhz ? least_mhz : mhz;
    hardware.cpu_max_mhz = hardware.clock_mhz = mhz;
    hardware.mhz = (float)mhz;
}

static int at_least_one(long count)
{
    return count > 1 ? (int)count : 1;
}

static void find_topology(void)
{
    glob_t nodes = {0};
    glob("/sys/devices/system/node/node[0-9]*", GLOB_NOSORT, NULL, &nodes);
    hardware.nnodes = at_least_one((long)nodes.gl_pathc);
    globfree(&nodes);

    int per_socket = at_least_one(mt_kernel_cpu_count(CPU0 "topology/core_siblings"));
    hardware.totalcpus = at_least_one(sysconf(_SC_NPROCESSORS_ONLN));
    hardware.threads = at_least_one(mt_kernel_cpu_count(CPU0 "topology/thread_siblings"));
    hardware.cores = at_least_one(per_socket / hardware.threads);
    hardware.sockets = at_least_one(hardware.totalcpus / per_socket);
    hardware.ncpu = at_least_one(hardware.totalcpus / hardware.nnodes);
}

static void add_cache(int index, int type)
{
    PAPI_mh_info_t *memory = &hardware.mem_hierarchy;
    int level = (int)mt_kernel_number(CACHE "level", index);
    if (level < 1 || level > PAPI_MAX_MEM_HIERARCHY_LEVELS)
        return;
    if (level > memory->levels)
        memory->levels = level;

    PAPI_mh_cache_info_t *cache = memory->level[level - 1].cache;
    for (int i = 1; i < PAPI_MH_MAX_LEVELS && cache->type != PAPI_MH_TYPE_EMPTY; i++)
        cache++;
    cache->type = type;
    cache->size = (int)(mt_kernel_number(CACHE "size", index) * 1024); /* "32K" */
    cache->line_size = (int)mt_kernel_number(CACHE "coherency_line_size", index);
    cache->num_lines = cache->line_size ? cache->size / cache->line_size : 0;
    cache->associativity = (int)mt_kernel_number(CACHE "ways_of_associativity", index);
}

static void find_caches(void)
{
    char type[MT_KERNEL_TEXT_SIZE]; /* Data, Instruction or Unified */
    for (int index = 0; mt_kernel_text(type, CACHE "type", index); index++)
        add_cache(index, *type == 'D'   ? PAPI_MH_TYPE_DATA
                         : *type == 'I' ? PAPI_MH_TYPE_INST
                                        : PAPI_MH_TYPE_UNIFIED);
}

static void find_hypervisor(void)
{
#ifdef __x86_64__
    unsigned eax, ebx, ecx, edx;
    __cpuid(1, eax, ebx, ecx, edx);
    hardware.virtualized = (int)(ecx >> 31);
    if (hardware.virtualized) {
        __cpuid(0x40000000, eax, ebx, ecx, edx);
        const unsigned name[] = {ebx, ecx, edx};
        memcpy(hardware.virtual_vendor_string, name, sizeof name);
    }
#endif
}

static void describe(void)
{
    char cpuinfo[MT_KERNEL_TEXT_SIZE];
    mt_kernel_text(cpuinfo, "/proc/cpuinfo");
    int implementer = number(cpuinfo, "CPU implementer");
    if (implementer)
        identify_arm(cpuinfo, implementer);
    else
        identify_x86(cpuinfo);
    hardware.model = hardware.cpuid_model;
    find_frequency(cpuinfo);
    find_topology();
    find_caches();
    find_hypervisor();
}

const PAPI_hw_info_t *PAPI_get_hardware_info(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe);
    return &hardware;
}
