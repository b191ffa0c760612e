#include "base/install.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char own_directory[PATH_MAX];

/* At load time: a library found by a relative path cannot be resolved after a chdir. */
__attribute__((constructor(101))) static void find_own_directory(void)
{
    Dl_info info;
    struct link_map *module = NULL;
    if (*own_directory)
        return;
    dladdr1(own_directory, &info, (void **)&module, RTLD_DL_LINKMAP);
    if (realpath(module && *module->l_name ? module->l_name : "/proc/self/exe", own_directory))
        *strrchr(own_directory, '/') = '\0';
    else
        own_directory[0] = '\0';
}

char *mt_install_path(const char *directory, const char *name)
{
    char *path;
    find_own_directory(); /* another library's constructor may call us before ours has run */
    return asprintf(&path, "%s/%s/%s", own_directory, directory, name) < 0 ? NULL : path;
}

mt_status mt_install_find(const char *directory, const char *name, char path[PATH_MAX])
{
    char *wanted = mt_install_path(directory, name);
    if (!wanted)
        return mt_fail_memory();
    mt_status status =
        realpath(wanted, path) ? MT_OK : mt_fail(MT_ERR_NOT_FOUND, "cannot find %s: %m", wanted);
    free(wanted);
    return status;
}
