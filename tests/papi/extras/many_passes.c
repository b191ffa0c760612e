/* many_passes N [watch]: N passes through 20 regions in turn, inside one that is read after each.
 * Pass i faults in a page if i is a multiple of 1,000. With `watch` a child does that, and its peak
 * resident KiB are printed: so its report is in them, and whatever started the program is not. */
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc > 2 && fork()) {
        int status;
        struct rusage usage;
        wait3(&status, 0, &usage);
        printf("%ld\n", usage.ru_maxrss);
        return status != 0;
    }
    long passes = argc > 1 ? atol(argv[1]) : 0;
    int failures = PAPI_hl_region_begin("whole") != PAPI_OK;
    for (long i = 0; i < passes; i++) {
        char name[16];
        snprintf(name, sizeof name, "step %ld", i % 20);
        failures += PAPI_hl_region_begin(name) != PAPI_OK;
        if (i % 1000 == 0) {
            char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            *(volatile char *)page = 1;
            munmap(page, 1);
        }
        failures += PAPI_hl_region_end(name) != PAPI_OK;
        failures += PAPI_hl_read("whole") != PAPI_OK;
    }
    return failures || PAPI_hl_region_end("whole") != PAPI_OK;
}
