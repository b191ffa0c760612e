/* Overflows and profiles of page faults, whose number and address are known ahead. */
#include <stdint.h>

#include "papi/low/check.h"

enum { THRESHOLD = 500, SAMPLES = 8, PAGES = THRESHOLD * SAMPLES, CODE_BYTES = 512 };

static volatile int calls[2];
static volatile long long seen;

static void on_overflow(int set, void *address, long long vector, void *context)
{
    int positions[2], count = 2;
    long long values[2];
    TRUE(address && context);
    OK(PAPI_get_overflow_event_index(set, vector, positions, &count));
    for (int i = 0; i < count; i++)
        calls[positions[i]]++;
    OK(PAPI_read(set, values));
    seen = values[0];
}

static void count_pages(int set)
{
    OK(PAPI_start(set));
    touch(PAGES);
    OK(PAPI_stop(set, NULL));
}

static void calls_the_handler_for_each_event(void)
{
    int set = SET_OF("perf::PAGE-FAULTS", "perf::MINOR-FAULTS");
    OK(PAPI_overflow(set, code_of("perf::PAGE-FAULTS"), THRESHOLD, 0, on_overflow));
    OK(PAPI_overflow(set, code_of("perf::MINOR-FAULTS"), 3 * THRESHOLD + 7, 0, on_overflow));
    count_pages(set);
    EQUAL(calls[0], SAMPLES);
    EQUAL(calls[1], 2);
    EQUAL(seen, PAGES);

    OK(PAPI_remove_named_event(set, "perf::PAGE-FAULTS"));
    calls[0] = calls[1] = 0;
    count_pages(set);
    EQUAL(calls[0], 2);
}

static void stop_at_once(int set, void *address, long long vector, void *context)
{
    on_overflow(set, address, vector, context);
    OK(PAPI_stop(set, NULL));
}

static void lets_the_handler_stop_the_set(void)
{
    int set = SET_OF("perf::PAGE-FAULTS");
    long long value;
    OK(PAPI_overflow(set, code_of("perf::PAGE-FAULTS"), THRESHOLD, 0, stop_at_once));
    OK(PAPI_start(set));
    touch(PAGES);
    EQUAL(calls[0], 1);
    OK(PAPI_read(set, &value));
    EQUAL(value, THRESHOLD);
}

static void finds_overflows_with_a_timer(void)
{
    int set = SET_OF("perf::PAGE-FAULTS", "perf::MINOR-FAULTS");
    OK(PAPI_overflow(set, code_of("perf::PAGE-FAULTS"), THRESHOLD, PAPI_OVERFLOW_FORCE_SW,
                     on_overflow));
    EQUAL(PAPI_overflow(set, code_of("perf::MINOR-FAULTS"), THRESHOLD, 0, on_overflow),
          PAPI_ECNFLCT);
    OK(PAPI_start(set));
    for (int i = 1; i <= SAMPLES; i++) {
        touch(THRESHOLD);
        while (calls[0] < i)
            continue;
        WITHIN(seen, i * THRESHOLD, i * THRESHOLD + STRAY_FAULTS);
    }
    OK(PAPI_stop(set, NULL));
    EQUAL(calls[0], SAMPLES);
}

/* All faults are at the one instruction that stores. */
static void profiles_into_each_width_of_bucket(void)
{
    int set = SET_OF("perf::PAGE-FAULTS"), code = code_of("perf::PAGE-FAULTS");
    static uint16_t narrow[CODE_BYTES];
    static uint32_t middle[CODE_BYTES / 2];
    static uint64_t wide[CODE_BYTES / 8];
    OK(PAPI_profil(narrow, sizeof narrow, (vptr_t)touch, 0x20000, set, code, THRESHOLD, 0));
    count_pages(set);
    size_t store = 0;
    while (store < CODE_BYTES - 1 && !narrow[store])
        store++;
    EQUAL(narrow[store], SAMPLES);

    narrow[store] = UINT16_MAX - 1;
    count_pages(set);
    EQUAL(narrow[store], UINT16_MAX);

    OK(PAPI_profil(middle, sizeof middle, (vptr_t)touch, 0x10000, set, code, THRESHOLD,
                   PAPI_PROFIL_BUCKET_32));
    count_pages(set);
    EQUAL(middle[store / 2], SAMPLES);

    OK(PAPI_profil(wide, sizeof wide, (vptr_t)touch, 0x4000, set, code, THRESHOLD,
                   PAPI_PROFIL_BUCKET_64));
    count_pages(set);
    OK(PAPI_profil(NULL, 0, NULL, 0, set, code, 0, 0));
    count_pages(set);
    EQUAL(wide[store / 8], SAMPLES);
}

static void puts_other_addresses_in_the_last_range(void)
{
    int set = SET_OF("perf::PAGE-FAULTS"), code = code_of("perf::PAGE-FAULTS");
    uint16_t first_byte = 0, rest = 0;
    PAPI_sprofil_t ranges[] = {{&first_byte, sizeof first_byte, (vptr_t)touch, 0x20000},
                               {&rest, 1, NULL, 2}};
    OK(PAPI_sprofil(ranges, 2, set, code, THRESHOLD, 0));
    count_pages(set);
    EQUAL(first_byte, 0);
    EQUAL(rest, SAMPLES);

    rest = 0;
    OK(PAPI_sprofil(ranges, 2, set, code, 4, PAPI_PROFIL_RANDOM));
    count_pages(set);
    WITHIN(rest, PAGES / 4 * 70 / 100, PAGES / 4 * 80 / 100);

    ranges[0].pr_scale = 1;
    REFUSED(PAPI_sprofil(ranges, 2, set, code, THRESHOLD, 0), PAPI_EINVAL, "scale");
}

static void prefers_the_range_that_begins_nearest(void)
{
    int set = SET_OF("perf::PAGE-FAULTS");
    uint16_t far = 0, near = 0;
    PAPI_sprofil_t ranges[] = {{&far, sizeof far, (char *)touch - 16, 2},
                               {&near, sizeof near, (vptr_t)touch, 2}};
    OK(PAPI_sprofil(ranges, 2, set, code_of("perf::PAGE-FAULTS"), THRESHOLD, 0));
    count_pages(set);
    EQUAL(far, 0);
    EQUAL(near, SAMPLES);
}

RUN_CASES(CASE(prefers_the_range_that_begins_nearest), CASE(calls_the_handler_for_each_event),
          CASE(lets_the_handler_stop_the_set), CASE(finds_overflows_with_a_timer),
          CASE(profiles_into_each_width_of_bucket), CASE(puts_other_addresses_in_the_last_range))
