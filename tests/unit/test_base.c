/* Typed sizes, times and event lists; text made safe; the flat map. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/array.h"
#include "base/hash_map.h"
#include "base/options.h"
#include "base/quantity.h"
#include "base/text.h"

typedef struct {
    const char *text;
    int64_t value; /* -1: refused */
} typed;

static void check_typed(mt_status (*parse)(const char *, int64_t *), const typed *cases,
                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int64_t value = -1;
        mt_status status = parse(cases[i].text, &value);
        assert_int_equal(value, cases[i].value);
        if (status != MT_OK)
            assert_non_null(strstr(mt_error_text(), cases[i].text));
    }
}

static void sizes_take_the_usual_units(void **state)
{
    (void)state;
    const typed cases[] = {{"4096", 4096},
                           {"500M", 500 << 20},
                           {" 2 GiB\r", INT64_C(2) << 30},
                           {"1.5g", 3 << 29},
                           {"500MB", 500000000},
                           {"1,5G", -1},
                           {"-1M", -1},
                           {"M", -1},
                           {"nan", -1},
                           {"1e30T", -1},
                           {"5 parsecs", -1}};
    check_typed(mt_parse_bytes, cases, MT_COUNT(cases));
}

static void times_need_a_unit_unless_zero(void **state)
{
    (void)state;
    const typed cases[] = {{"0", 0},
                           {"10ms", 10000000},
                           {"1.5 S", 1500000000},
                           {"250\u00b5s", 250000},
                           {"2min", 120000000000},
                           {"10", -1},
                           {"5m", -1},
                           {"inf s", -1},
                           {"", -1}};
    check_typed(mt_parse_ns, cases, MT_COUNT(cases));
}

static char complaint[256];

static void keep_complaint(mt_status status, const char *text)
{
    (void)status;
    strncat(complaint, text, sizeof complaint - strlen(complaint) - 1);
}

static void variables_are_read_as_people_type_them(void **state)
{
    (void)state;
    static mt_options options;
    clearenv();
    setenv("MPITALLY_EVENTS", " PAPI_TOT_INS , papi_tot_ins,,net:::lo:rx:bytes,\r", 1);
    setenv("MPITALLY_MODE", "Profile ", 1);
    setenv("MPITALLY_MAX_SIZE", "lots", 1);
    setenv("mpitally_output", "here", 1);
    mt_options_load(&options, keep_complaint);
    assert_int_equal(options.event_count, 2);
    assert_string_equal(options.events[1], "net:::lo:rx:bytes");
    assert_true(options.profile);
    assert_int_equal(options.max_bytes, INT64_C(2) << 30);
    assert_non_null(strstr(complaint, "MPITALLY_MAX_SIZE: 'lots' is not a size"));
    assert_non_null(strstr(complaint, "did you mean MPITALLY_OUTPUT?"));
}

static void escapes_and_broken_bytes_are_overwritten(void **state)
{
    (void)state;
    char text[] = "\033[2J\u00e9\xc2\x9b\xff\xe2\x82 \U0001F600\xc0\xaf";
    mt_text_defuse(text);
    assert_string_equal(text, "?[2J\u00e9????? \U0001F600??");
    assert_int_equal(mt_text_distance("kitten", "SITTING"), 3);
}

static void the_map_agrees_with_an_array(void **state)
{
    (void)state;
    enum { KEYS = 500 };
    uint64_t model[KEYS] = {0};
    typedef struct {
        struct {
            int32_t low, middle, high;
        } key;
        uint64_t step;
    } entry;
    MT_HASH_MAP(entry) map = {0};
    unsigned seed = 1;
    for (uint64_t step = 1; step < 100000; step++) {
        int32_t index = rand_r(&seed) % KEYS;
        entry *row = mt_hash_find(&map, {index % 2, 0, index / 2});
        assert_int_equal(row ? row->step : 0, model[index]);
        model[index] = row ? 0 : step;
        if (row)
            mt_hash_remove(&map, row);
        else
            mt_hash_at(&map, {index % 2, 0, index / 2})->step = step;
    }
    size_t left = map.count;
    MT_HASH_EACH (row, &map)
        assert_int_equal(row->step, model[row->key.high * 2 + row->key.low]);
    for (size_t i = 0; i < KEYS; i++)
        left -= model[i] != 0;
    assert_int_equal(left, 0);
    mt_hash_free(&map);
}

static void a_text_key_is_found_by_its_letters(void **state)
{
    (void)state;
    typedef struct {
        const char *key;
        int number;
    } entry;
    MT_HASH_MAP(entry) map = {0};
    char copy[] = "solve";
    const entry *added = mt_hash_at(&map, "solve");
    assert_non_null(added);
    assert_ptr_equal(mt_hash_at(&map, copy), added);
    assert_null(mt_hash_find(&map, "solv"));
    mt_hash_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_take_the_usual_units),
        cmocka_unit_test(times_need_a_unit_unless_zero),
        cmocka_unit_test(variables_are_read_as_people_type_them),
        cmocka_unit_test(escapes_and_broken_bytes_are_overwritten),
        cmocka_unit_test(a_text_key_is_found_by_its_letters),
        cmocka_unit_test(the_map_agrees_with_an_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
