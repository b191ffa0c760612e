/* Prints "KEY NUMBER" or "KEY TEXT" for what PAPI says of the machine, the process and the time. */
#include <dlfcn.h>
#include <time.h>

#include "must.h"

#define SHOW_HARDWARE(member) SHOW("hardware." #member, hardware->member)

static int in_data = 1, in_bss;

static void show_hardware(void)
{
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    printf("hardware.names %s|%s|%s\n", hardware->vendor_string, hardware->model_string,
           hardware->virtual_vendor_string);
    SHOW_HARDWARE(ncpu);
    SHOW_HARDWARE(threads);
    SHOW_HARDWARE(cores);
    SHOW_HARDWARE(sockets);
    SHOW_HARDWARE(nnodes);
    SHOW_HARDWARE(totalcpus);
    SHOW_HARDWARE(vendor);
    SHOW_HARDWARE(cpuid_family);
    SHOW_HARDWARE(cpuid_model);
    SHOW_HARDWARE(cpuid_stepping);
    SHOW_HARDWARE(virtualized);
}

static void show_devices(void)
{
    void *kind;
    while (PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &kind) == PAPI_OK) {
        int id, count;
        MUST(PAPI_get_dev_type_attr(kind, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID, &id));
        MUST(PAPI_get_dev_type_attr(kind, PAPI_DEV_TYPE_ATTR__INT_COUNT, &count));
        printf("devices.%d %d\n", id, count);
    }
    MUST(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CPU, &kind));
    for (int attribute = PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE;
         attribute <= PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA; attribute++) {
        unsigned value = 0;
        PAPI_get_dev_attr(kind, 0, attribute, &value);
        printf("cpu.%d %u\n", attribute, value);
    }
}

static int holds(vptr_t start, vptr_t end, const void *address)
{
    return (const char *)start <= (const char *)address &&
           (const char *)address < (const char *)end;
}

static void show_process(void)
{
    const PAPI_exe_info_t *executable = PAPI_get_executable_info();
    const PAPI_address_map_t *map = &executable->address_info;
    printf("path %s\nname %s\n", executable->fullname, map->name);
    SHOW("text_holds_code", holds(map->text_start, map->text_end, (const void *)show_process));
    SHOW("data_holds_data", holds(map->data_start, map->data_end, &in_data));
    SHOW("bss_holds_bss", holds(map->bss_start, map->bss_end, &in_bss));
    SHOW("text_holds_data", holds(map->text_start, map->text_end, &in_data));

    int before = PAPI_get_shared_lib_info()->count;
    const void *function = dlsym(dlopen("libresolv.so.2", RTLD_NOW), "inet_net_pton");
    const PAPI_shlib_info_t *libraries = PAPI_get_shared_lib_info();
    SHOW("libraries_added", libraries->count - before);
    for (map = libraries->map; map < libraries->map + libraries->count; map++)
        if (holds(map->text_start, map->text_end, function))
            printf("library %s\n", map->name);
}

static void show_memory(void)
{
    enum { BYTES = 32 << 20 };
    PAPI_dmem_info_t before, after;
    MUST(PAPI_get_dmem_info(&before));
    void *memory = mmap(NULL, BYTES, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    MUST(PAPI_get_dmem_info(&after));
    munmap(memory, BYTES);
    SHOW("grown_size", after.size - before.size);
    SHOW("grown_resident", after.resident - before.resident);
    SHOW("grown_heap", after.heap - before.heap);
    SHOW("pagesize", after.pagesize);
}

static long long cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* 100 ms asleep and 20 ms at work. */
static void show_clocks(void)
{
    long long (*const clocks[])(void) = {PAPI_get_real_nsec, PAPI_get_real_usec, PAPI_get_real_cyc,
                                         PAPI_get_virt_nsec, PAPI_get_virt_usec, PAPI_get_virt_cyc};
    static const char *const names[] = {"real_ns", "real_us", "real_cycles",
                                        "cpu_ns",  "cpu_us",  "cpu_cycles"};
    long long starts[6];
    for (int i = 0; i < 6; i++)
        starts[i] = clocks[i]();
    usleep(100000);
    for (long long end = cpu_ns() + 20000000; cpu_ns() < end;)
        continue;
    for (int i = 0; i < 6; i++)
        SHOW(names[i], clocks[i]() - starts[i]);
    SHOW("mhz", PAPI_get_hardware_info()->cpu_max_mhz);
}

int main(void)
{
    MUST(PAPI_library_init(PAPI_VER_CURRENT));
    show_hardware();
    show_devices();
    show_process();
    show_memory();
    show_clocks();
    return 0;
}
