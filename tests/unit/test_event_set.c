/* The core's arithmetic, over a component whose raw values the test sets. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "components/perf_event/user_read.h"
#include "core/event_set.h"
#include "core/presets/table.h"

enum { WRAPS, SATURATES, WIDE, GAUGE, REFUSES, FIRST_TERM, COUNTERS = FIRST_TERM + MT_MAX_TERMS };

static const mt_component fake;
static mt_counter counters[COUNTERS] = {
    [WRAPS] = {&fake, "wraps", .bits = 8},
    [SATURATES] = {&fake, "saturates", .bits = 8, .flags = MT_COUNTER_SATURATES},
    [WIDE] = {&fake, "wide", .bits = 64},
    [GAUGE] = {&fake, "gauge", .bits = 64, .flags = MT_COUNTER_GAUGE},
    [REFUSES] = {&fake, "refuses", .bits = 64},
};
static uint64_t raw[COUNTERS];
static int open_groups;
static bool reads_fail;

typedef struct {
    size_t count, indices[COUNTERS];
} fake_group;

static const mt_counter *list(size_t index)
{
    return index < COUNTERS && counters[index].name ? &counters[index] : NULL;
}

static mt_status find(const char *name, const mt_counter **counter)
{
    for (size_t i = 0; (*counter = list(i)); i++)
        if (strcmp(name, (*counter)->name) == 0)
            return MT_OK;
    return MT_ERR_NOT_FOUND;
}

static mt_status open_group(const mt_counter *const *wanted, size_t count,
                            const mt_group_options *options, void **opened)
{
    (void)options;
    fake_group group = {.count = count};
    for (size_t i = 0; i < count; i++)
        if ((group.indices[i] = (size_t)(wanted[i] - counters)) == REFUSES)
            return MT_ERR_CONFLICT;
    *opened = memcpy(malloc(sizeof group), &group, sizeof group);
    open_groups++;
    return MT_OK;
}

static mt_status read_group(void *opened, uint64_t *values)
{
    const fake_group *group = opened;
    for (size_t i = 0; i < group->count; i++)
        values[i] = reads_fail ? 0 : raw[group->indices[i]];
    return reads_fail ? MT_ERR_SYSTEM : MT_OK;
}

static void close_group(void *group)
{
    free(group);
    open_groups--;
}

static bool has_pmu(const char *name)
{
    (void)name;
    return true;
}

static const mt_component fake = {"fake",
                                  .has_pmu = has_pmu,
                                  .list = list,
                                  .find = find,
                                  .open = open_group,
                                  .read = read_group,
                                  .close = close_group};
const mt_component *const mt_components[] = {&fake, NULL};

static mt_status add(mt_event_set *set, const char *name)
{
    const mt_event *event;
    assert_int_equal(mt_event_find(name, &event), MT_OK);
    return mt_event_set_add(set, event);
}

static mt_event_set *started(const char *name)
{
    mt_event_set *set;
    assert_int_equal(mt_event_set_create(&set), MT_OK);
    assert_int_equal(add(set, name), MT_OK);
    assert_int_equal(mt_event_set_start(set), MT_OK);
    return set;
}

static int64_t value_of(mt_event_set *set)
{
    int64_t value;
    assert_int_equal(mt_event_set_read(set, &value), MT_OK);
    return value;
}

/* The count after the counter has started at 200, and then shown 250, 10 and 5. */
static int64_t count_of_falling(size_t counter)
{
    static const uint64_t readings[] = {250, 10, 5};
    raw[counter] = 200;
    mt_event_set *set = started(counters[counter].name);
    int64_t value = 0;
    for (size_t i = 0; i < MT_COUNT(readings); i++) {
        raw[counter] = readings[i];
        value = value_of(set);
    }
    mt_event_set_destroy(set);
    return value;
}

static void takes_a_fall_as_the_counter_means_it(void **state)
{
    (void)state;
    assert_int_equal(count_of_falling(WRAPS), 2 * 256 + 5 - 200);
    assert_int_equal(count_of_falling(SATURATES), 50 + 10 + 5);
    assert_int_equal(count_of_falling(WIDE), 50 + 10 + 5);
    assert_int_equal(count_of_falling(GAUGE), 5);
}

static void loses_nothing_to_a_failure(void **state)
{
    (void)state;
    mt_event_set *set;
    int64_t value;
    assert_int_equal(mt_event_set_create(&set), MT_OK);
    assert_int_equal(add(set, "refuses"), MT_ERR_CONFLICT);
    assert_int_equal(add(set, "wide"), MT_OK);
    assert_int_equal(add(set, "refuses"), MT_ERR_CONFLICT);
    assert_int_equal(mt_event_set_start(set), MT_OK);
    raw[WIDE] += 7;
    reads_fail = true;
    assert_int_equal(mt_event_set_read(set, &value), MT_ERR_SYSTEM);
    assert_int_equal(mt_event_set_reset(set), MT_ERR_SYSTEM);
    reads_fail = false;
    assert_int_equal(value_of(set), 7);
    mt_event_set_destroy(set);
    assert_int_equal(open_groups, 0);
}

static const mt_preset_row *row_with_a_subtraction(void)
{
    for (size_t i = 0; i < mt_preset_row_count; i++)
        if (mt_preset_rows[i].terms[mt_preset_rows[i].term_count - 1].weight < 0)
            return &mt_preset_rows[i];
    abort();
}

static void weighs_a_presets_terms_and_stays_above_zero(void **state)
{
    (void)state;
    const mt_preset_row *row = row_with_a_subtraction();
    for (size_t i = 0; i < row->term_count; i++)
        counters[FIRST_TERM + i] = (mt_counter){&fake, row->terms[i].native, .bits = 64};
    mt_event_set *set = started(mt_presets[row->preset].name);
    int64_t expected = 0;
    for (size_t i = 0; i < row->term_count; i++) {
        raw[FIRST_TERM + i] = i ? 10 + i : 1000;
        expected += row->terms[i].weight * (int64_t)raw[FIRST_TERM + i];
    }
    assert_int_equal(value_of(set), expected);
    raw[FIRST_TERM + row->term_count - 1] = 1000000;
    assert_int_equal(value_of(set), 0);
    mt_event_set_destroy(set);
}

static void extends_the_sign_of_a_hardware_value(void **state)
{
    (void)state;
    const uint64_t top48 = UINT64_C(1) << 48;
    assert_int_equal(mt_perf_extend_count(1000, top48 - 300, 48), 700);
    assert_int_equal(mt_perf_extend_count(1000, 300, 48), 1300);
    assert_int_equal(mt_perf_extend_count(1000, top48 + 300, 48), 1300);
    assert_int_equal(mt_perf_extend_count(INT32_MAX, 0x80000001, 32), 0);
    assert_int_equal(mt_perf_extend_count(1000, UINT64_MAX, 64), 999);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_a_fall_as_the_counter_means_it),
        cmocka_unit_test(loses_nothing_to_a_failure),
        cmocka_unit_test(weighs_a_presets_terms_and_stays_above_zero),
        cmocka_unit_test(extends_the_sign_of_a_hardware_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
