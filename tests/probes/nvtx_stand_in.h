/* Stands in for the part of NVTX that nvtx.c uses, and loads a tool as NVTX does. */
#ifndef PROBES_NVTX_STAND_IN_H
#define PROBES_NVTX_STAND_IN_H

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <wchar.h>

typedef uint64_t nvtxRangeId_t;
typedef void *nvtxDomainHandle_t;
typedef struct {
    uint16_t version, size;
    uint32_t unused[7];
    int32_t messageType;
    union {
        const char *ascii;
        void *registered;
    } message;
} nvtxEventAttributes_t;

enum { NVTX_VERSION = 3, NVTX_MESSAGE_TYPE_ASCII = 1, NVTX_MESSAGE_TYPE_REGISTERED = 3 };

static void *nvtx_functions[6][16], **nvtx_slots[6][16];

static int nvtx_get_table(int module, void ****slots, unsigned *count)
{
    for (int i = 1; i < 16; i++)
        nvtx_slots[module][i] = &nvtx_functions[module][i];
    *slots = nvtx_slots[module];
    *count = 16;
    return 1;
}

static const void *nvtx_get_export_table(uint32_t id)
{
    static const struct {
        size_t size;
        void *get_table;
    } table = {sizeof table, nvtx_get_table};
    return id == 1 ? &table : NULL;
}

static void *nvtx_function(int module, int id)
{
    static int has_started;
    const char *path = has_started++ ? NULL : getenv("NVTX_INJECTION64_PATH");
    void *tool = path ? dlopen(path, RTLD_LAZY) : NULL;
    if (tool)
        ((int (*)(void *))dlsym(tool, "InitializeInjectionNvtx2"))(nvtx_get_export_table);
    return nvtx_functions[module][id];
}

/* Every argument and result takes one word. */
static uintptr_t nvtx_call(int module, int id, const void *first, const void *second)
{
    uintptr_t (*function)(const void *, const void *) = nvtx_function(module, id);
    return function ? function(first, second) : 0;
}

#define nvtxRangeStartA(name) nvtx_call(1, 5, name, NULL)
#define nvtxRangeEnd(id) nvtx_call(1, 7, (void *)(id), NULL)
#define nvtxRangePushEx(event) nvtx_call(1, 8, event, NULL)
#define nvtxRangePushA(name) nvtx_call(1, 9, name, NULL)
#define nvtxRangePushW(name) nvtx_call(1, 10, name, NULL)
#define nvtxRangePop() nvtx_call(1, 11, NULL, NULL)
#define nvtxDomainRangePushEx(domain, event) nvtx_call(5, 4, domain, event)
#define nvtxDomainRangePop(domain) nvtx_call(5, 5, domain, NULL)
#define nvtxDomainRegisterStringA(domain, text) (void *)nvtx_call(5, 10, domain, text)
#define nvtxDomainCreateA(name) (void *)nvtx_call(5, 12, name, NULL)

#endif
