/* The calling process: where its code and data are loaded, and how much memory it uses. */
#include <link.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/array.h"
#include "papi/errors.h"
#include "papi/extras/kernel_files.h"

typedef MT_ARRAY(PAPI_address_map_t) address_maps;

static PAPI_exe_info_t executable;

static void widen(vptr_t *start, vptr_t *end, uintptr_t from, uintptr_t to)
{
    if (!*start)
        *start = (vptr_t)from;
    *end = (vptr_t)to;
}

/* ELF lists the segments by rising address. */
static void locate(const struct dl_phdr_info *object, PAPI_address_map_t *map)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        uintptr_t start = object->dlpi_addr + segment->p_vaddr, end = start + segment->p_filesz;
        if (segment->p_flags & PF_X)
            widen(&map->text_start, &map->text_end, start, end);
        else if (segment->p_flags & PF_W)
            widen(&map->data_start, &map->data_end, start, end);
        if (segment->p_memsz > segment->p_filesz)
            widen(&map->bss_start, &map->bss_end, end, start + segment->p_memsz);
    }
}

/* The loader visits the program first. */
static int visit_program(struct dl_phdr_info *object, size_t size, void *map)
{
    (void)size;
    locate(object, map);
    return 1;
}

static void describe_executable(void)
{
    if (readlink("/proc/self/exe", executable.fullname, sizeof executable.fullname - 1) < 0)
        snprintf(executable.fullname, sizeof executable.fullname, "%s",
                 (const char *)getauxval(AT_EXECFN));
    PAPI_address_map_t *map = &executable.address_info;
    snprintf(map->name, sizeof map->name, "%s", basename(executable.fullname));
    dl_iterate_phdr(visit_program, map);
}

const PAPI_exe_info_t *PAPI_get_executable_info(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_executable);
    return &executable;
}

static int visit_library(struct dl_phdr_info *object, size_t size, void *maps)
{
    (void)size;
    /* The program and the vDSO have no path. */
    if (!strchr(object->dlpi_name, '/'))
        return 0;
    PAPI_address_map_t *map = mt_array_push((address_maps *)maps);
    if (!map)
        return 1;
    char *path = realpath(object->dlpi_name, NULL);
    snprintf(map->name, sizeof map->name, "%s", path ? path : object->dlpi_name);
    free(path);
    locate(object, map);
    return 0;
}

const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static PAPI_shlib_info_t libraries;

    address_maps maps = {0};
    if (dl_iterate_phdr(visit_library, &maps)) {
        free(maps.rows);
        return NULL;
    }
    /* Other threads may be reading the last answer, so it stays for as long as it is true. */
    pthread_mutex_lock(&lock);
    if ((size_t)libraries.count == maps.count &&
        (!maps.count || memcmp(libraries.map, maps.rows, maps.count * sizeof *maps.rows) == 0)) {
        free(maps.rows);
    } else {
        free(libraries.map);
        libraries = (PAPI_shlib_info_t){maps.rows, (int)maps.count};
    }
    pthread_mutex_unlock(&lock);
    return &libraries;
}

/* PAPI marks a value that the system does not give with PAPI_EINVAL. */
static long long kibibytes(const char *status, const char *key)
{
    const char *value = mt_kernel_field(status, key);
    return *value ? strtoll(value, NULL, 10) : PAPI_EINVAL;
}

int PAPI_get_dmem_info(PAPI_dmem_info_t *memory)
{
    char status[MT_KERNEL_TEXT_SIZE];
    if (!memory)
        return mt_papi_refuse(PAPI_EINVAL, "the pointer for the result is NULL");
    if (!mt_kernel_text(status, "/proc/self/status"))
        return mt_papi_refuse(PAPI_ESYS, "cannot read /proc/self/status: %m");
    long long files = kibibytes(status, "RssFile");
    *memory = (PAPI_dmem_info_t){
        .peak = kibibytes(status, "VmPeak"),
        .size = kibibytes(status, "VmSize"),
        .resident = kibibytes(status, "VmRSS"),
        .high_water_mark = kibibytes(status, "VmHWM"),
        .shared = files < 0 ? files : files + kibibytes(status, "RssShmem"),
        .text = kibibytes(status, "VmExe"),
        .library = kibibytes(status, "VmLib"),
        .heap = kibibytes(status, "VmData"),
        .locked = kibibytes(status, "VmLck"),
        .stack = kibibytes(status, "VmStk"),
        .pagesize = sysconf(_SC_PAGESIZE),
        .pte = kibibytes(status, "VmPTE"),
    };
    return PAPI_OK;
}
