#include "adapter/preload.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/install.h"
#include "launch/environment.h"
#include "loader/process.h"

static const char *preload(void)
{
    const char *list = getenv("LD_PRELOAD");
    return list ? list : "";
}

bool mt_preload_wrapper_path(char path[PATH_MAX])
{
    Dl_info loader;
    if (!dladdr(mt_process_attach, &loader))
        return false;
    const char *loaded_as = loader.dli_fname;
    if (*loaded_as == '/')
        snprintf(path, PATH_MAX, "%s", loaded_as);
    else if (mt_install_find("..", basename(loaded_as), path) != MT_OK)
        return false;
    return !strpbrk(path, MT_PRELOAD_SPECIALS);
}

char *mt_preload_others(void)
{
    char *list = strdup(preload()), *others = list ? calloc(strlen(list) + 1, 1) : NULL;
    for (char *rest = list, *end = others, *item; others && (item = strtok_r(rest, ": ", &rest));)
        if (!strstr(item, MT_WRAPPER_FILE))
            end = stpcpy(stpcpy(end, *others ? ":" : ""), item);
    free(list);
    return others;
}
