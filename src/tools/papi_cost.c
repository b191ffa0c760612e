#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "tools/tool.h"

enum { MAX_EVENTS = 16, MAX_ITERATIONS = 100000000, MAX_BINS = 10000, DEVIATIONS = 10, BAR = 60 };

static const struct argp_option options[] = {
    {"event", 'e', "NAME", 0, "Count NAME, not PAPI_TOT_CYC and PAPI_TOT_INS; may be repeated", 0},
    {"iterations", 't', "N", 0, "Time each call N times (default 1000000)", 0},
    {"percentiles", 'p', NULL, 0, "Print percentiles", 0},
    {"deviations", 's', NULL, 0, "Count the calls in each standard deviation above the mean", 0},
    {"distribution", 'd', NULL, 0, "Draw a histogram", 0},
    {"bins", 'b', "N", 0, "Give the histogram N bins (default 100)", 0},
    {0},
};

static const char *events[MAX_EVENTS] = {"PAPI_TOT_CYC", "PAPI_TOT_INS"};
static int named_count, set = PAPI_NULL;
static long iterations = 1000000, bins = 100;
static bool shows_percentiles, shows_deviations, shows_histogram;
static long long values[MAX_EVENTS];

static long parse_count(const char *text, long most, struct argp_state *state)
{
    char *end;
    long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > most)
        argp_error(state, "expected a whole number from 1 to %ld", most);
    return count;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    if (key == 'e' && named_count == MAX_EVENTS)
        argp_error(state, "at most %d events", MAX_EVENTS);
    else if (key == 'e')
        events[named_count++] = argument;
    else if (key == 't')
        iterations = parse_count(argument, MAX_ITERATIONS, state);
    else if (key == 'b')
        bins = parse_count(argument, MAX_BINS, state);
    else if (key == 'p')
        shows_percentiles = true;
    else if (key == 's')
        shows_deviations = true;
    else if (key == 'd')
        shows_histogram = true;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static int call_nothing(void)
{
    return PAPI_OK;
}

static int call_start_stop(void)
{
    return PAPI_start(set) ?: PAPI_stop(set, values);
}

static int call_read(void)
{
    return PAPI_read(set, values);
}

static int call_read_ts(void)
{
    return PAPI_read_ts(set, values, &(long long){0});
}

static int call_accum(void)
{
    return PAPI_accum(set, values);
}

static int call_reset(void)
{
    return PAPI_reset(set);
}

static const struct {
    const char *name;
    int (*call)(void);
    bool needs_running_set;
} tests[] = {
    {"loop latency", call_nothing, false}, {"PAPI_start/stop", call_start_stop, false},
    {"PAPI_read", call_read, true},        {"PAPI_read_ts", call_read_ts, true},
    {"PAPI_accum", call_accum, true},      {"PAPI_reset", call_reset, true},
};

static int compare(const void *a, const void *b)
{
    long long left = *(const long long *)a, right = *(const long long *)b;
    return (left > right) - (left < right);
}

/* How many of the sorted costs are at least `from` and below `to`. */
static long count_between(const long long *costs, double from, double to)
{
    long count = 0;
    for (long i = 0; i < iterations && (double)costs[i] < to; i++)
        count += (double)costs[i] >= from;
    return count;
}

static void print_histogram(const long long *costs)
{
    long long width = (costs[iterations - 1] - costs[0]) / bins + 1;
    puts("\nCost distribution profile");
    for (long bin = 0, i = 0; bin < bins; bin++) {
        long first = i;
        while (i < iterations && costs[i] < costs[0] + (bin + 1) * width)
            i++;
        printf("%8lld: %9ld ", costs[0] + bin * width, i - first);
        for (long star = 0; star * iterations < (i - first) * BAR; star++)
            putchar('*');
        putchar('\n');
    }
}

static void print_costs(long long *costs)
{
    qsort(costs, (size_t)iterations, sizeof *costs, compare);
    double mean = 0, variance = 0;
    for (long i = 0; i < iterations; i++)
        mean += (double)costs[i] / (double)iterations;
    for (long i = 0; i < iterations; i++)
        variance += pow((double)costs[i] - mean, 2) / (double)iterations;
    double deviation = sqrt(variance);
    printf("min cycles   : %lld\nmax cycles   : %lld\nmean cycles  : %f\nstd deviation: %f\n",
           costs[0], costs[iterations - 1], mean, deviation);

    static const int percentiles[] = {25, 50, 75, 99};
    for (size_t i = 0; shows_percentiles && i < MT_COUNT(percentiles); i++)
        printf("%d%% cycles   : %lld\n", percentiles[i], costs[iterations * percentiles[i] / 100]);
    for (int i = 0; shows_deviations && i < DEVIATIONS; i++)
        printf("%2d to %2d standard deviations above the mean: %ld\n", i, i + 1,
               count_between(costs, mean + i * deviation, mean + (i + 1) * deviation));
    if (shows_histogram)
        print_histogram(costs);
}

static void time_calls(size_t test, long long *costs)
{
    if (tests[test].needs_running_set)
        mt_tool_require(PAPI_start(set));
    for (long i = 0; i < iterations; i++) {
        long long start = PAPI_get_real_cyc();
        int result = tests[test].call();
        costs[i] = PAPI_get_real_cyc() - start;
        mt_tool_require(result);
    }
    if (tests[test].needs_running_set)
        mt_tool_require(PAPI_stop(set, values));
}

int main(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options, .parser = parse, .doc = "Measure how many cycles PAPI's calls take."};
    mt_tool_start(&parser, argc, argv);
    int count = named_count ? named_count : 2;
    mt_tool_require(PAPI_create_eventset(&set));
    for (int i = 0; i < count; i++)
        if (PAPI_add_named_event(set, events[i]) != PAPI_OK) {
            mt_say("%s; -e chooses other events, such as perf::TASK-CLOCK", PAPI_mpitally_reason());
            return 1;
        }

    long long *costs = calloc((size_t)iterations, sizeof *costs);
    if (!costs) {
        mt_say("out of memory for %ld iterations", iterations);
        return 1;
    }
    puts("Cost of execution for PAPI start/stop, read and accum.");
    for (size_t test = 0; test < MT_COUNT(tests); test++) {
        time_calls(test, costs);
        printf("\nTotal cost for %s", tests[test].name);
        if (tests[test].call != call_nothing)
            printf(" (%d counters)", count);
        printf(" over %ld iterations\n", iterations);
        print_costs(costs);
    }
    free(costs);
    return mt_tool_finish();
}
