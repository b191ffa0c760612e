/* regions STEP...: makes the PAPI_hl_ calls that its arguments spell, and prints their results.
 *   +NAME begin    -NAME end    ?NAME read    NUMBER touch so many pages    ( ... ) in a thread
 *   [ ... ] in a child process    stop    null    shutdown    chdir    low (a low-level count)
 *   now (print the time in nanoseconds) */
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include "must.h"

static void *run(void *steps);

static int count_at_low_level(void)
{
    int set = PAPI_NULL;
    long long faults;
    MUST(PAPI_create_eventset(&set));
    MUST(PAPI_add_named_event(set, "perf::PAGE-FAULTS"));
    MUST(PAPI_start(set));
    return PAPI_stop(set, &faults);
}

static void run_child(char **steps)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        run(steps);
        exit(0);
    }
    int status = 1;
    waitpid(child, &status, 0);
    must(status ? -1 : 0, "the child");
}

static void print_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    printf("%lld\n", now.tv_sec * 1000000000LL + now.tv_nsec);
}

static void run_step(const char *step)
{
    if (*step == '+')
        printf("%d\n", PAPI_hl_region_begin(step + 1));
    else if (*step == '-')
        printf("%d\n", PAPI_hl_region_end(step + 1));
    else if (*step == '?')
        printf("%d\n", PAPI_hl_read(step + 1));
    else if (strcmp(step, "stop") == 0)
        printf("%d\n", PAPI_hl_stop());
    else if (strcmp(step, "null") == 0)
        printf("%d\n", PAPI_hl_region_begin(NULL));
    else if (strcmp(step, "low") == 0)
        printf("%d\n", count_at_low_level());
    else if (strcmp(step, "now") == 0)
        print_time();
    else if (strcmp(step, "shutdown") == 0)
        PAPI_shutdown();
    else if (strcmp(step, "chdir") == 0)
        MUST(chdir("/"));
    else
        touch_pages(strtoul(step, NULL, 10));
}

/* Returns the step that ended the list. */
static void *run(void *steps)
{
    char **step = steps;
    for (; *step && **step != ')' && **step != ']'; step++) {
        if (**step == '(') {
            pthread_t thread;
            void *last;
            pthread_create(&thread, NULL, run, step + 1);
            pthread_join(thread, &last);
            step = last;
        } else if (**step == '[') {
            run_child(step + 1);
            while (**step != ']')
                step++;
        } else {
            run_step(*step);
        }
    }
    return step;
}

int main(int argc, char **argv)
{
    (void)argc;
    run(argv + 1);
    return 0;
}
