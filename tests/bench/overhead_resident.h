/* The process's peak resident memory. */
#ifndef OVERHEAD_RESIDENT_H
#define OVERHEAD_RESIDENT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline long peak_resident_kib(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long kib = -1;
    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, "VmHWM:", 6))
            kib = atol(line + 6);
    if (status)
        fclose(status);
    return kib;
}

#endif
