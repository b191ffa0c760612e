/* papi_calls read|start_stop|region CALLS EVENT...: what one call of a PAPI library costs.
 * Prints nanoseconds, then instructions in user mode and in all modes (0 without a PMU). */
#include <linux/perf_event.h>
#include <papi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { MAX_EVENTS = 16, WARM_UP = 100 };

static int set = PAPI_NULL;
static long long values[MAX_EVENTS];

static void require(int result, const char *what)
{
    if (result >= 0)
        return;
    fprintf(stderr, "papi_calls: %s: %s\n", what, PAPI_strerror(result));
    exit(1);
}

static int call_read(void)
{
    return PAPI_read(set, values);
}

static int call_start_stop(void)
{
    return PAPI_start(set) ?: PAPI_stop(set, values);
}

static int call_region(void)
{
    return PAPI_hl_region_begin("region") ?: PAPI_hl_region_end("region");
}

/* Straight from the kernel, so that neither library measures itself. */
static int open_instructions(int user_only)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_HARDWARE,
                                   .config = PERF_COUNT_HW_INSTRUCTIONS,
                                   .exclude_kernel = user_only};
    return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
}

static long long count_of(int descriptor)
{
    long long count;
    return descriptor >= 0 && read(descriptor, &count, sizeof count) == sizeof count ? count : 0;
}

static long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void measure(int (*call)(void), long calls)
{
    for (int i = 0; i < WARM_UP; i++)
        require(call(), "the call");
    int user = open_instructions(1), all = open_instructions(0);
    long long user_start = count_of(user), all_start = count_of(all), start_ns = now_ns();
    for (long i = 0; i < calls; i++)
        require(call(), "the call");
    double ns = (double)(now_ns() - start_ns), all_count = (double)(count_of(all) - all_start),
           user_count = (double)(count_of(user) - user_start);
    printf("%.1f %.1f %.1f\n", ns / (double)calls, user_count / (double)calls,
           all_count / (double)calls);
}

int main(int argc, char **argv)
{
    long calls = argc > 3 && argc - 3 <= MAX_EVENTS ? strtol(argv[2], NULL, 10) : 0;
    if (calls < 1) {
        fputs("usage: papi_calls read|start_stop|region CALLS EVENT...\n", stderr);
        return 2;
    }
    if (strcmp(argv[1], "region") == 0) {
        char list[MAX_EVENTS * PAPI_MAX_STR_LEN] = "";
        for (int i = 3; i < argc; i++)
            snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", i > 3 ? "," : "",
                     argv[i]);
        setenv("PAPI_EVENTS", list, 1);
        measure(call_region, calls);
        fflush(stdout);
        _exit(0); /* without the report */
    }
    require(PAPI_library_init(PAPI_VER_CURRENT), "PAPI_library_init");
    require(PAPI_create_eventset(&set), "PAPI_create_eventset");
    for (int i = 3; i < argc; i++)
        require(PAPI_add_named_event(set, argv[i]), argv[i]);
    int reads = strcmp(argv[1], "read") == 0;
    if (reads)
        require(PAPI_start(set), "PAPI_start");
    measure(reads ? call_read : call_start_stop, calls);
    return 0;
}
