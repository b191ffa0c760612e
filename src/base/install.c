#include "base/install.h"

#include <dlfcn.h>
#include <libgen.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>

static char own_file[PATH_MAX];

/* At load time: a library found by a relative path cannot be resolved after a chdir. */
__attribute__((constructor(101))) static void find_own_file(void)
{
    Dl_info info;
    struct link_map *module = NULL;
    dladdr1(own_file, &info, (void **)&module, RTLD_DL_LINKMAP);
    if (!realpath(module && *module->l_name ? module->l_name : "/proc/self/exe", own_file))
        own_file[0] = '\0';
}

mt_status mt_install_find(const char *directory, const char *name, char path[PATH_MAX])
{
    char own[PATH_MAX], wanted[2 * PATH_MAX];
    snprintf(own, sizeof own, "%s", own_file);
    snprintf(wanted, sizeof wanted, "%s/%s/%s", dirname(own), directory, name);
    if (!realpath(wanted, path))
        return mt_fail(MT_ERR_NOT_FOUND, "cannot find %s: %m", wanted);
    return MT_OK;
}
