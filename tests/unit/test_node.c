/* The arithmetic of a node's series, and the claims by which its ranks take turns. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/node/choice.h"

#include <cmocka.h>

/* Stands for perf_event's uncore counters: each group counts from its own start, scaled. */
static uint64_t estimate;
static const mt_component uncore;
static const mt_counter energy = {&uncore, "ENERGY", "", "", 1, 64, MT_COUNTER_NODE, NULL};

static mt_status find_energy(const char *name, const mt_counter **counter)
{
    *counter = &energy;
    return strcmp(name, energy.name) ? mt_fail(MT_ERR_NOT_FOUND, "unknown") : MT_OK;
}

static mt_status open_energy(const mt_counter *const *counters, size_t count,
                             const mt_group_options *options, void **group)
{
    (void)counters, (void)count, (void)options;
    *group = &estimate;
    return MT_OK;
}

static mt_status enable_energy(void *group, bool on)
{
    *(uint64_t *)group = on;
    return MT_OK;
}

static mt_status read_energy(void *group, uint64_t *values)
{
    *values = *(uint64_t *)group;
    return MT_OK;
}

static mt_coverage half_of_the_time(const void *group)
{
    (void)group;
    return (mt_coverage){0.5, true};
}

static const mt_component uncore = {.name = "perf_event",
                                    .find = find_energy,
                                    .open = open_energy,
                                    .enable = enable_energy,
                                    .read = read_energy,
                                    .zero = read_energy,
                                    .coverage = half_of_the_time};
const mt_component *const mt_components[] = {&uncore, NULL};

static void expect_total(mt_node_event event, uint64_t first, uint64_t second, int64_t total,
                         uint32_t flags)
{
    mt_node_value value = mt_series_advance(&event, (mt_node_value){.raw = first}, first);
    value = mt_series_advance(&event, value, second);
    assert_int_equal(value.total, total);
    assert_int_equal(value.flags, flags);
}

static void a_fall_is_a_wrap_or_a_reset_and_never_a_spike(void **state)
{
    (void)state;
    mt_node_event wraps = {.scale = 1024, .bits = 32}, wide = {.scale = 1, .bits = 64};
    mt_node_event stops = {.scale = 4, .bits = 32, .flags = MT_COUNTER_SATURATES};
    expect_total(wraps, UINT32_MAX - 1, 3, 5 * 1024, 0);
    expect_total(wraps, 1000, 3, 3 * 1024, MT_COUNT_RESET);
    expect_total(wraps, UINT64_C(1) << 40, 3, 3 * 1024, MT_COUNT_RESET);
    expect_total(wide, 1000, 3, 3, MT_COUNT_RESET);
    expect_total(stops, UINT32_MAX - 1, 3, 3 * 4, MT_COUNT_RESET);
    expect_total(stops, UINT32_MAX, UINT32_MAX, 0, MT_COUNT_SATURATED);
    expect_total(stops, UINT32_MAX, UINT32_MAX + UINT64_C(2), 2 * 4, 0);
    expect_total((mt_node_event){.scale = 1, .bits = 64, .flags = MT_COUNTER_GAUGE}, 9, 4, 4, 0);
}

static void readings_are_due_at_round_times_1200_costs_apart(void **state)
{
    (void)state;
    assert_int_equal(mt_series_auto_interval_ns(0), 1000000);
    assert_int_equal(mt_series_auto_interval_ns(4000), 8000000);
    assert_int_equal(mt_series_auto_interval_ns(3000000), INT64_C(4096000000));
    mt_node_source source = {.cost_ns = 4000};
    mt_series_schedule(&source, MT_INTERVAL_AUTO);
    assert_int_equal(source.due_epoch_ns % 8000000, 0);
    mt_series_schedule(&source, 1234);
    assert_int_equal(source.interval_ns, 1234);
    source.is_background = true;
    mt_series_schedule(&source, 1234);
    assert_int_equal(source.interval_ns, 64000000);
}

static void share_energy(mt_node_reader *readers)
{
    mt_node_shm *shm =
        mmap(NULL, sizeof *shm, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    assert_true(shm != MAP_FAILED);
    strcpy(shm->requests[shm->request_count++], "ENERGY");
    mt_choice_fill(shm, MT_BY_HELPER, readers);
}

static mt_node_value publish(mt_node_reader *reader, uint64_t raw)
{
    static mt_node_reading reading;
    estimate = raw;
    mt_series_read(reader, MT_BOUNDARY_ENTRY, &reading);
    mt_series_publish(reader, &reading);
    return reader->table->values[reader->source->serial % 2][0];
}

static void a_scaled_count_that_falls_is_no_reset(void **state)
{
    (void)state;
    mt_node_reader readers[MT_NODE_MAX_SOURCES];
    share_energy(readers);
    assert_int_equal(publish(readers, 101).total, 100);
    assert_int_equal(publish(readers, 91).total, 100);
    mt_node_value last = publish(readers, 121);
    assert_int_equal(last.total, 120);
    assert_int_equal(last.flags, MT_COUNT_SCALED);
}

static void expect_killed(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void the_claim_of_a_killed_rank_passes_on(void **state)
{
    (void)state;
    mt_node_reader readers[MT_NODE_MAX_SOURCES];
    share_energy(readers);
    pid_t child = fork();
    if (!child) {
        if (mt_series_claim(readers[0].source, 0))
            raise(SIGKILL);
        _exit(1);
    }
    expect_killed(child);
    for (int turn = 0; turn < 2; turn++) {
        assert_true(mt_series_claim(readers[0].source, 0));
        mt_series_release(readers[0].source);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fall_is_a_wrap_or_a_reset_and_never_a_spike),
        cmocka_unit_test(readings_are_due_at_round_times_1200_costs_apart),
        cmocka_unit_test(a_scaled_count_that_falls_is_no_reset),
        cmocka_unit_test(the_claim_of_a_killed_rank_passes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
