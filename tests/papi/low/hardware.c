/* Cases for the guest, whose PMU has six counters and a cycle counter, and counts exactly. */
#include <pthread.h>

#include "papi/low/check.h"

enum { TURNS = 1000000, PER_TURN = 2, COUNTERS = 6 };
/* The most user instructions that the library's own calls add to a count. */
enum { OVERHEAD = 2000 };

#define INSTRUCTIONS(value, turns) WITHIN(value, PER_TURN *(turns), PER_TURN *(turns) + OVERHEAD)

__attribute__((noinline)) static void spin(long turns)
{
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(turns) : : "cc");
#else
    (void)turns;
#endif
}

/* Two runs differ by the loop alone, so their difference is exact. */
__attribute__((noinline)) static long long count_stopped(int set, long turns)
{
    long long values[2 * COUNTERS];
    OK(PAPI_start(set));
    spin(turns);
    OK(PAPI_stop(set, values));
    return values[0];
}

__attribute__((noinline)) static long long count_running(int set, long turns)
{
    long long before[2], after[2];
    OK(PAPI_read(set, before));
    spin(turns);
    OK(PAPI_read(set, after));
    return after[0] - before[0];
}

static void expect_exact(long long (*count)(int, long), int set, long turns)
{
    count(set, 1); /* binds symbols and faults pages in */
    long long empty = count(set, 1);
    INSTRUCTIONS(empty, 1);
    EQUAL(count(set, 1 + turns) - empty, PER_TURN * turns);
}

static void counts_a_known_loop_exactly(void)
{
    int set = SET_OF("PAPI_TOT_INS", "PAPI_TOT_CYC");
    expect_exact(count_stopped, set, TURNS);
    expect_exact(count_stopped, set, 12345);
}

static pthread_barrier_t barrier;

static void *count_own_loop(void *turns)
{
    int set = SET_OF("PAPI_TOT_INS");
    pthread_barrier_wait(&barrier);
    expect_exact(count_stopped, set, (long)turns);
    return NULL;
}

/* The loops are longer than a time slice, so the threads take turns on the one CPU. */
static void counts_each_thread_apart(void)
{
    pthread_t threads[3];
    pthread_barrier_init(&barrier, NULL, 3);
    for (long i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, count_own_loop, (void *)((i + 5) * TURNS));
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

__attribute__((noinline)) static long long count_after_reset(int set, long turns)
{
    long long value;
    spin(3 * turns);
    OK(PAPI_reset(set));
    spin(turns);
    OK(PAPI_read(set, &value));
    return value;
}

static void counts_from_zero_after_a_reset(void)
{
    int set = SET_OF("PAPI_TOT_INS");
    OK(PAPI_start(set));
    expect_exact(count_after_reset, set, TURNS);
}

static void keeps_its_meaning_after_a_removal(void)
{
    int set = SET_OF("perf::PAGE-FAULTS", "PAPI_TOT_CYC", "PAPI_TOT_INS", "perf::MINOR-FAULTS");
    count_stopped(set, TURNS);
    OK(PAPI_remove_named_event(set, "perf::PAGE-FAULTS"));
    OK(PAPI_remove_event(set, PAPI_TOT_CYC));
    expect_exact(count_stopped, set, TURNS);
}

static void counts_software_beside_hardware(void)
{
    long long values[4];
    int set = SET_OF("PAPI_TOT_CYC", "PAPI_TOT_INS", "perf::TASK-CLOCK", "perf::PAGE-FAULTS");
    OK(PAPI_start(set));
    spin(TURNS);
    touch(200);
    OK(PAPI_read(set, values));
    WITHIN(values[1], PER_TURN * TURNS, PER_TURN * TURNS + 5 * OVERHEAD);
    WITHIN(values[2], PER_TURN * TURNS, 10 * TURNS); /* an instruction takes a nanosecond here */
    FAULTS(values[3], 200);
}

/* Each spelling is an event of its own, and takes a counter of its own. */
static int add_instructions(int set, int spelling)
{
    char name[PAPI_MAX_STR_LEN];
    snprintf(name, sizeof name, "perf::INSTRUCTIONS:period=%d", 1000 + spelling);
    return PAPI_add_named_event(set, name);
}

static void fill(int set)
{
    for (int i = 0; i < COUNTERS; i++)
        OK(add_instructions(set, i));
    REFUSED(add_instructions(set, COUNTERS), PAPI_ECNFLCT, "no counter left");
    EQUAL(PAPI_num_events(set), COUNTERS);
}

static void refuses_one_event_too_many(void)
{
    int set = bound_set();
    fill(set);
    expect_exact(count_stopped, set, TURNS);
    OK(PAPI_add_event(set, PAPI_TOT_CYC)); /* which has a counter to itself */
    expect_exact(count_stopped, set, TURNS);
}

static void refuses_one_too_many_for_a_sleeping_process(void)
{
    pid_t child = fork();
    if (!child)
        pause();
    int set = bound_set();
    OK(PAPI_attach(set, (unsigned long)child));
    fill(set);
    kill(child, SIGKILL);
}

static void multiplexes_within_one_percent(void)
{
    enum { EVENTS = 10 };
    const long long turns = 150LL * TURNS, expected = PER_TURN * turns;
    int set = bound_set();
    OK(PAPI_set_multiplex(set));
    for (int i = 0; i < EVENTS; i++)
        OK(add_instructions(set, i));
    long long values[EVENTS];
    OK(PAPI_start(set));
    for (int round = 0; round < 20; round++) { /* too short for every event to get a turn */
        OK(PAPI_reset(set));
        spin(TURNS / 4);
        OK(PAPI_read(set, values));
        for (int i = 0; i < EVENTS; i++)
            WITHIN(values[i], 0, TURNS);
    }
    OK(PAPI_reset(set));
    spin(turns);
    OK(PAPI_stop(set, values));
    for (int i = 0; i < EVENTS; i++)
        WITHIN(values[i], expected * 99 / 100, expected * 101 / 100);
    double share;
    OK(PAPI_mpitally_coverage(set, &share));
    WITHIN(100 * share, 50, 100 * COUNTERS / EVENTS);
}

static volatile int overflows, overflows_in_loop;

static void on_overflow(int set, void *address, long long vector, void *context)
{
    int position, count = 1;
    TRUE(context);
    OK(PAPI_get_overflow_event_index(set, vector, &position, &count));
    EQUAL(position, 1);
    overflows++;
    overflows_in_loop += (size_t)((char *)address - (char *)spin) < 16;
}

static void overflows_at_each_threshold(void)
{
    int set = SET_OF("PAPI_TOT_INS", "PAPI_TOT_CYC");
    OK(PAPI_overflow(set, PAPI_TOT_CYC, TURNS, 0, on_overflow));
    for (int run = 0; run < 2; run++) {
        overflows = overflows_in_loop = 0;
        long long count = count_stopped(set, 20 * TURNS + TURNS / 3);
        EQUAL(overflows, count / TURNS);
        EQUAL(overflows, 40);
        EQUAL(overflows_in_loop, 40);
    }
    OK(PAPI_overflow(set, PAPI_TOT_CYC, 0, 0, NULL));
    expect_exact(count_stopped, set, TURNS);
    EQUAL(overflows, 40);
}

static void expect_a_count(int set, void *address, long long vector, void *context)
{
    long long value;
    TRUE(address && vector && context);
    OK(PAPI_read(set, &value));
    WITHIN(value, TURNS / 10, LLONG_MAX);
    overflows++;
}

/* This PMU notices an overflow of instructions only when it is touched: here, by PAPI_stop. */
static void gives_the_count_to_an_overflow_during_a_stop(void)
{
    int set = SET_OF("PAPI_TOT_INS");
    OK(PAPI_overflow(set, PAPI_TOT_INS, TURNS / 10, 0, expect_a_count));
    for (int run = 0; run < 10; run++)
        count_stopped(set, TURNS / 10);
    WITHIN(overflows, 10, 20);
}

static void allow_user_reads(int allowed)
{
    FILE *file = fopen("/proc/sys/kernel/perf_user_access", "w");
    TRUE(file && fprintf(file, "%d\n", allowed) > 0 && fclose(file) == 0);
}

/* The instructions of one PAPI_read, the kernel's included. */
static long long cost_of_read(void)
{
    int set = SET_OF("perf::INSTRUCTIONS:u:k", "perf::CYCLES:u:k");
    OK(PAPI_start(set));
    long long least = LLONG_MAX;
    for (int i = 0; i < 5; i++) {
        long long cost = count_running(set, 1);
        least = cost < least ? cost : least;
    }
    OK(PAPI_stop(set, NULL));
    return least;
}

static void reads_in_user_space_what_the_kernel_reads(void)
{
    long long costs[2];
    for (int allowed = 0; allowed < 2; allowed++) {
        allow_user_reads(allowed);
        costs[allowed] = cost_of_read();
        int set = SET_OF("PAPI_TOT_INS", "PAPI_TOT_CYC");
        long long read[2], stopped[2];
        OK(PAPI_start(set));
        expect_exact(count_running, set, 10 * TURNS);
        usleep(1000); /* off the CPU and back, which rewrites the shared page */
        OK(PAPI_read(set, read));
        OK(PAPI_stop(set, stopped)); /* always by system call */
        WITHIN(stopped[0] - read[0], 1, OVERHEAD);
        WITHIN(stopped[1] - read[1], 1, OVERHEAD);
    }
    WITHIN(costs[1], 1, costs[0] / 3);
    TRUE(PAPI_get_component_info(0)->fast_counter_read);
}

static void *read_other_thread(void *set)
{
    long long value;
    spin(TURNS);
    OK(PAPI_read(*(int *)set, &value));
    WITHIN(value, 10 * TURNS, 10 * TURNS + 10 * OVERHEAD);
    return NULL;
}

static void is_read_rightly_by_another_thread(void)
{
    int set = SET_OF("PAPI_TOT_INS");
    pthread_t thread;
    OK(PAPI_start(set));
    spin(5 * TURNS);
    pthread_create(&thread, NULL, read_other_thread, &set);
    pthread_join(thread, NULL);
}

/* The child has the parent's descriptors, but not the pages that go with them. */
static void survives_a_fork(void)
{
    int set = SET_OF("PAPI_TOT_INS");
    long long value;
    OK(PAPI_start(set));
    OK(PAPI_read(set, &value));
    pid_t child = fork();
    if (!child) {
        OK(PAPI_read(set, &value));
        expect_exact(count_stopped, set, TURNS);
        PAPI_shutdown();
        exit(0);
    }
    expect_success_of(child);
    expect_exact(count_running, set, TURNS);
}

static long long count_system_calls(int domain)
{
    OK(PAPI_set_domain(domain));
    int set = SET_OF("PAPI_TOT_INS");
    long long value;
    OK(PAPI_start(set));
    spin(TURNS);
    for (int i = 0; i < 1000; i++)
        getppid();
    OK(PAPI_stop(set, &value));
    return value;
}

static void counts_only_its_domain(void)
{
    long long user = count_system_calls(PAPI_DOM_USER);
    long long kernel = count_system_calls(PAPI_DOM_KERNEL);
    WITHIN(user, PER_TURN * TURNS, PER_TURN * TURNS + 20 * 1000);
    WITHIN(kernel, 50 * 1000, TURNS);
    WITHIN(count_system_calls(PAPI_DOM_ALL), (user + kernel) * 98 / 100,
           (user + kernel) * 102 / 100);
}

static void names_the_paranoid_level(void)
{
    EQUAL(setuid(65534), 0);
    int set = SET_OF("PAPI_TOT_INS");
    REFUSED(PAPI_add_named_event(set, "perf::CYCLES:k"), PAPI_EPERM,
            "perf_event_paranoid is 2, and counting in the kernel needs at most 1");
    PAPI_option_t whole_cpu = {.granularity = {.eventset = set, .granularity = PAPI_GRN_SYS}};
    REFUSED(PAPI_set_opt(PAPI_GRANUL, &whole_cpu), PAPI_EPERM, "needs at most 0");
    expect_exact(count_stopped, set, TURNS);
}

/* In this /sys the software PMU belongs to the node, and has two packages, both on CPU 0. */
static void sums_a_node_event_over_packages(void)
{
    EQUAL(system("d=/tmp/root/sys/bus/event_source/devices/uncore && mkdir -p $d && "
                 "echo 1 >$d/type && echo 0,0 >$d/cpumask"),
          0);
    setenv("MPITALLY_SYSROOT", "/tmp/root", 1);
    PAPI_event_info_t info;
    OK(PAPI_get_event_info(code_of("perf::CPU-CLOCK"), &info));
    EQUAL(info.location, PAPI_LOCATION_UNCORE);
    int set = SET_OF("PAPI_TOT_INS", "perf::CPU-CLOCK");
    long long values[2];
    OK(PAPI_start(set));
    usleep(100000);
    OK(PAPI_stop(set, values));
    INSTRUCTIONS(values[0], 0);
    WITHIN(values[1], 200000000, 210000000);
}

RUN_CASES(CASE(counts_a_known_loop_exactly), CASE(counts_each_thread_apart),
          CASE(counts_from_zero_after_a_reset), CASE(keeps_its_meaning_after_a_removal),
          CASE(counts_software_beside_hardware), CASE(refuses_one_event_too_many),
          CASE(refuses_one_too_many_for_a_sleeping_process), CASE(multiplexes_within_one_percent),
          CASE(overflows_at_each_threshold), CASE(reads_in_user_space_what_the_kernel_reads),
          CASE(is_read_rightly_by_another_thread), CASE(survives_a_fork),
          CASE(gives_the_count_to_an_overflow_during_a_stop), CASE(counts_only_its_domain),
          CASE(names_the_paranoid_level), CASE(sums_a_node_event_over_packages))
