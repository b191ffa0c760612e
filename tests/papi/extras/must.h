/* Shared by the programs of this folder, which print what they see for the tests to judge. */
#ifndef MT_TESTS_PAPI_EXTRAS_MUST_H
#define MT_TESTS_PAPI_EXTRAS_MUST_H

#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MUST(call) must((call), #call)
#define SHOW(name, value) printf("%s %lld\n", name, (long long)(value))

static inline void must(int result, const char *call)
{
    if (result >= 0)
        return;
    fprintf(stderr, "%s gave %d\n", call, result);
    exit(1);
}

/* Causes one page fault a page. */
static inline void touch_pages(size_t count)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, count * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    must(memory == MAP_FAILED ? -1 : 0, "mmap");
    madvise(memory, count * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        ((volatile char *)memory)[i * page] = 1;
    munmap(memory, count * page);
}

#endif
