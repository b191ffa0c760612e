#include "launch/preload.h"

#include <stdlib.h>
#include <string.h>

#include "launch/environment.h"

static const char *preload(void)
{
    const char *list = getenv("LD_PRELOAD");
    return list ? list : "";
}

bool mt_preload_has_wrapper(void)
{
    return strstr(preload(), MT_WRAPPER_FILE);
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
