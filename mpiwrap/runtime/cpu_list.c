#include "runtime/cpu_list.h"

#include <stdio.h>

char *mt_cpu_list(const cpu_set_t *cpus)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    const char *separator = "";
    for (int first = 0, last; first < CPU_SETSIZE; first = last + 1) {
        last = first;
        if (!CPU_ISSET(first, cpus))
            continue;
        while (last + 1 < CPU_SETSIZE && CPU_ISSET(last + 1, cpus))
            last++;
        fprintf(out, "%s%d", separator, first);
        if (last > first)
            fprintf(out, "-%d", last);
        separator = ",";
    }
    fclose(out);
    return text;
}
