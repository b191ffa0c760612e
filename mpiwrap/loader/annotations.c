#include "loader/annotations.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/install.h"
#include "base/role.h"

#define TOOL_FILE "tools/annotations.so"
#define NVTX_VARIABLE "NVTX_INJECTION64_PATH"
#define KOKKOS_VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_KOKKOS_VARIABLE "KOKKOS_PROFILE_LIBRARY" /* from 3.7 on, it draws a warning */

typedef struct {
    const char *neighbour, *text;
} search;

static int search_module(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    const search *asked = context;
    for (const Elf64_Phdr *each = info->dlpi_phdr; each < info->dlpi_phdr + info->dlpi_phnum;
         each++) {
        uintptr_t start = info->dlpi_addr + each->p_vaddr;
        if (each->p_type == PT_LOAD && (uintptr_t)asked->neighbour - start < each->p_filesz)
            return memmem((void *)start, each->p_filesz, asked->text, strlen(asked->text)) ? 1 : -1;
    }
    return 0;
}

/* Kokkos is often linked statically, and then only its texts tell what it is. Compilers cut long
 * ones into pieces of 16 bytes. */
static bool is_beside(const char *constant, const char *text)
{
    return dl_iterate_phdr(search_module, &(search){constant, text}) == 1;
}

static bool command_names_kokkos_tool(void)
{
    static const char option[] = "--kokkos-tools-lib";
    FILE *file = fopen("/proc/self/cmdline", "re");
    char *word = NULL;
    size_t size = 0;
    bool is_named = false;
    while (file && !is_named && getdelim(&word, &size, '\0', file) > 0)
        is_named = !strncmp(word, option, strlen(option));
    free(word);
    if (file)
        fclose(file);
    return is_named;
}

/* A Kokkos that does not ask its tool for settings waits for the device at each region. */
static bool kokkos_may_load_us(const char *name)
{
    bool is_apt = !strcmp(name, KOKKOS_VARIABLE)
                      ? is_beside(name, "kokkosp_")
                      : is_beside(name, "kokkosp_request_") && !is_beside(name, KOKKOS_VARIABLE);
    return is_apt && !getenv(KOKKOS_VARIABLE) && !getenv(OLD_KOKKOS_VARIABLE) &&
           !command_names_kokkos_tool();
}

static bool nvtx_may_load_us(void)
{
    void *other_tool = dlsym(RTLD_DEFAULT, "InitializeInjectionNvtx2Preinject");
    dlerror();
    return !other_tool;
}

static char *tool_path(void)
{
    static char *_Atomic path;
    if (!path)
        path = mt_install_path(MT_LIB_TO_ADAPTERS, TOOL_FILE);
    return path && access(path, R_OK) == 0 ? path : NULL;
}

static char *answer(const char *name)
{
    char *value = getenv(name);
    if (value || (*name != 'N' && *name != 'K'))
        return value;
    int saved_errno = errno;
    if (!strcmp(name, NVTX_VARIABLE)
            ? nvtx_may_load_us()
            : (!strcmp(name, KOKKOS_VARIABLE) || !strcmp(name, OLD_KOKKOS_VARIABLE)) &&
                  kokkos_may_load_us(name))
        value = tool_path();
    errno = saved_errno;
    return value;
}

static bool is_dlopen(const char *name, const void *unused)
{
    (void)unused;
    return !strcmp(name, "dlopen");
}

/* If the program takes getenv's address, ours leads through its slot, which must then stay. A
 * centre's log has to be too cheap to notice, and libraries annotate their every call. */
void *mt_annotations_choose_getenv(const mt_import *import, const mt_module *user)
{
    bool is_usual = import->is_unbound || import->address == getenv;
    return is_usual && !mt_module_holds(user, getenv) && !mt_role_is_log() &&
                   mt_module_imports(user, is_dlopen, NULL)
               ? (void *)answer
               : import->address;
}
