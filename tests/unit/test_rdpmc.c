/* x86's reading of counters in user space, against a made-up page and PMU. The instruction itself
 * runs: it faults in a process that has mapped no real counter, and the handler plays the CPU. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "components/perf_event/group.h"
#include "components/perf_event/perf_event.h"

#include <cmocka.h>

#ifdef __x86_64__

/* The start of the page as the kernel's perf_event.h has it, and not as libpfm4's copy does. */
typedef struct {
    uint32_t version, compat_version, lock, index;
    int64_t offset;
    uint64_t time_enabled, time_running, capabilities;
    uint16_t pmc_width;
} kernel_page;

enum { DUMMY = 9, CAP_USER_RDPMC = 1 << 2, FIXED = 1 << 30, WIDTH = 48, COUNTERS = 2 };

#define TOP (UINT64_C(1) << WIDTH)

static const mt_component *const perf = &mt_perf_event_component;
static mt_perf_group *group;
static volatile kernel_page *pages[COUNTERS];
static volatile uint64_t general[8], fixed[4];
static volatile int instructions_run;
static void (*volatile interruption)(void); /* comes just after the next rdpmc */

static void play_cpu(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uint32_t number = (uint32_t)registers[REG_RCX];
    if (memcmp((const void *)registers[REG_RIP], "\x0f\x33", 2) != 0 ||
        (number & ~FIXED) >= (number & FIXED ? 4 : 8))
        abort();
    uint64_t value = (number & FIXED ? fixed : general)[number & ~FIXED] % TOP;
    registers[REG_RAX] = (greg_t)(value & UINT32_MAX);
    registers[REG_RDX] = (greg_t)(value >> 32);
    registers[REG_RIP] += 2;
    instructions_run++;
    void (*pending)(void) = interruption;
    interruption = NULL;
    if (pending)
        pending();
}

/* As the kernel does: the hardware starts `left` short of its overflow. */
static void schedule(size_t counter, uint32_t number, int64_t count, int64_t left)
{
    pages[counter]->lock += 2;
    pages[counter]->index = number + 1;
    pages[counter]->offset = count + left;
    (number & FIXED ? fixed : general)[number & ~FIXED] = TOP - (uint64_t)left;
}

/* Two events that never happen stand in for the hardware's, so the system call gives 0. */
static void start(uint64_t capabilities)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = play_cpu, .sa_flags = SA_SIGINFO}, NULL);
    static const mt_perf_encoding never = {.attr = {.type = PERF_TYPE_SOFTWARE, .config = DUMMY},
                                           .cpu = MT_EVERY_CPU};
    static const mt_counter counter = {.name = "never", .data = (void *)&never};
    const mt_counter *counters[COUNTERS] = {&counter, &counter};
    assert_int_equal(perf->open(counters, COUNTERS, NULL, (void **)&group), MT_OK);
    for (size_t i = 0; i < COUNTERS; i++) {
        void *page = mmap(NULL, (size_t)getpagesize(), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        group->parts.rows[i].page = page;
        pages[i] = page;
        pages[i]->capabilities = capabilities;
        pages[i]->pmc_width = WIDTH;
    }
    group->is_mappable = true;
    uint64_t values[COUNTERS];
    assert_int_equal(perf->zero(group, values), MT_OK);
    assert_int_equal(perf->enable(group, true), MT_OK);
    schedule(0, 3, 0, (int64_t)TOP / 2 - 1);
    schedule(1, FIXED | 1, 0, 1000);
    general[3] += 5000000000;
    fixed[1] += 7;
    instructions_run = 0;
}

static int finish(void **state)
{
    (void)state;
    perf->close(group);
    return 0;
}

static void expect(uint64_t first, uint64_t second)
{
    uint64_t values[COUNTERS];
    assert_int_equal(perf->read(group, values), MT_OK);
    assert_int_equal(values[0], first);
    assert_int_equal(values[1], second);
}

static void joins_both_halves_of_general_and_fixed_counters(void **state)
{
    (void)state;
    start(CAP_USER_RDPMC);
    expect(5000000000, 7);
    assert_int_equal(instructions_run, 2);
}

static void counts_on_past_an_overflow_that_the_kernel_has_yet_to_see(void **state)
{
    (void)state;
    start(CAP_USER_RDPMC);
    fixed[1] += 1500;
    expect(5000000000, 1507);
}

static void move_to_another_register(void)
{
    schedule(0, 5, 5000000100, 1 << 20);
    general[3] = 42;
}

static void reads_again_if_the_kernel_came_between(void **state)
{
    (void)state;
    start(CAP_USER_RDPMC);
    interruption = move_to_another_register;
    expect(5000000100, 7);
    assert_int_equal(instructions_run, 3);
}

static void take_off_the_pmu(void)
{
    pages[0]->lock += 2;
    pages[0]->index = 0;
}

static void asks_the_kernel_for_a_counter_that_has_left_the_pmu(void **state)
{
    (void)state;
    start(CAP_USER_RDPMC);
    interruption = take_off_the_pmu;
    expect(0, 0);
    assert_int_equal(instructions_run, 1);
}

static void asks_the_kernel_for_a_count_that_needs_scaling(void **state)
{
    (void)state;
    start(CAP_USER_RDPMC);
    pages[1]->time_enabled = 900;
    pages[1]->time_running = 900;
    expect(5000000000, 7);
    pages[1]->time_enabled = 1000;
    expect(0, 0);
}

static void does_not_run_it_where_the_kernel_forbids(void **state)
{
    (void)state;
    start(~(uint64_t)CAP_USER_RDPMC);
    expect(0, 0);
    assert_int_equal(instructions_run, 0);
}

static void *read_elsewhere(void *values)
{
    return perf->read(group, values) == MT_OK ? values : NULL;
}

static void does_not_run_it_on_another_thread_or_while_stopped(void **state)
{
    (void)state;
    start(CAP_USER_RDPMC);
    pthread_t other;
    uint64_t values[COUNTERS];
    void *result;
    assert_int_equal(pthread_create(&other, NULL, read_elsewhere, values), 0);
    pthread_join(other, &result);
    assert_non_null(result);
    assert_int_equal(perf->enable(group, false), MT_OK);
    expect(0, 0);
    assert_int_equal(instructions_run, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(joins_both_halves_of_general_and_fixed_counters, finish),
        cmocka_unit_test_teardown(counts_on_past_an_overflow_that_the_kernel_has_yet_to_see,
                                  finish),
        cmocka_unit_test_teardown(reads_again_if_the_kernel_came_between, finish),
        cmocka_unit_test_teardown(asks_the_kernel_for_a_counter_that_has_left_the_pmu, finish),
        cmocka_unit_test_teardown(asks_the_kernel_for_a_count_that_needs_scaling, finish),
        cmocka_unit_test_teardown(does_not_run_it_where_the_kernel_forbids, finish),
        cmocka_unit_test_teardown(does_not_run_it_on_another_thread_or_while_stopped, finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void)
{
    return 77; /* automake's skip: there is no rdpmc */
}

#endif
