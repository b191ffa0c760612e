/* A test program is a table of cases. It runs the one that its argument names. */
#ifndef MT_TESTS_PAPI_LOW_CHECK_H
#define MT_TESTS_PAPI_LOW_CHECK_H

#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static inline void check_range(long long value, long long low, long long high, const char *text,
                               int line)
{
    if (value >= low && value <= high)
        return;
    printf("line %d: %s is %lld, not from %lld to %lld; last reason: %s\n", line, text, value, low,
           high, PAPI_mpitally_reason());
    exit(1);
}

#define WITHIN(value, low, high) check_range((long long)(value), low, high, #value, __LINE__)
#define EQUAL(value, expected) WITHIN(value, (long long)(expected), (long long)(expected))
#define OK(call) EQUAL(call, PAPI_OK)
#define TRUE(condition) EQUAL((condition) != 0, 1)
#define REFUSED(call, code, words)                                                                 \
    (EQUAL(call, code), TRUE(strstr(PAPI_mpitally_reason(), words) != NULL))

static inline int code_of(const char *name)
{
    int code = PAPI_NULL;
    OK(PAPI_event_name_to_code(name, &code));
    return code;
}

static inline int bound_set(void)
{
    int set = PAPI_NULL;
    OK(PAPI_create_eventset(&set));
    OK(PAPI_assign_eventset_component(set, 0));
    return set;
}

static inline int set_of_names(const char *const *names)
{
    int set = bound_set();
    for (; *names; names++)
        OK(PAPI_add_named_event(set, *names));
    return set;
}

#define SET_OF(...) set_of_names((const char *const[]){__VA_ARGS__, NULL})

/* The faults of a test's own stack, code and sanitizer. */
enum { STRAY_FAULTS = 150 };
#define FAULTS(value, pages) WITHIN(value, pages, (pages) + STRAY_FAULTS)

/* Causes one page fault for each page. */
__attribute__((noinline, unused, no_sanitize("address", "thread"))) static void touch(int pages)
{
    size_t page = (size_t)getpagesize(), size = page * (size_t)pages;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        ((volatile char *)memory)[at] = 1;
    munmap(memory, size);
}

static inline void expect_success_of(pid_t child)
{
    int status;
    EQUAL(waitpid(child, &status, 0), child);
    EQUAL(status, 0);
}

typedef struct {
    const char *name;
    void (*run)(void);
} test_case;

#define CASE(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }

#define RUN_CASES(...)                                                                             \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        const test_case cases[] = {__VA_ARGS__};                                                   \
        EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);                              \
        for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++)                     \
            if (strcmp(argv[1], cases[i].name) == 0) {                                             \
                cases[i].run();                                                                    \
                PAPI_shutdown();                                                                   \
                puts("done");                                                                      \
                return 0;                                                                          \
            }                                                                                      \
        return 2;                                                                                  \
    }

#endif
