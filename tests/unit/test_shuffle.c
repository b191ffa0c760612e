/* The merge's shuffle, in memory and through its file. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "timeline/engine/batch.h"
#include "timeline/engine/shuffle_reader.h"
#include "timeline/engine/shuffle_writer.h"

enum { SENDERS = 3, ADDRESSES = 7, ROWS = 20000 };

typedef struct {
    int64_t key, serial, noise, extreme;
} row;

static uint64_t scramble(uint64_t value)
{
    value = (value + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (value ^ value >> 31) * UINT64_C(0xbf58476d1ce4e5b9) >> 1;
}

/* One sender's keys nearly rise, one's fall, and one's are at random; many are equal. */
static row make_row(int64_t serial)
{
    int64_t keys[SENDERS] = {serial + (int64_t)(scramble(serial) % 50), 2 * ROWS - serial / 2,
                             (int64_t)(scramble(serial) % 1000) - 500};
    return (row){keys[serial / ROWS], serial, (int64_t)(scramble(serial) >> serial % 64),
                 serial % 3 ? INT64_MIN : INT64_MAX};
}

static void post_rows(mt_shuffle *shuffle)
{
    mt_shuffle_writer writer;
    assert_int_equal(mt_shuffle_writer_open(&writer, shuffle), MT_OK);
    for (int32_t from = SENDERS - 1; from >= 0; from--) {
        mt_shuffle_writer_begin(&writer, from);
        for (int64_t serial = from * ROWS; serial < (from + 1) * ROWS; serial++)
            *mt_shuffle_add(&writer, (int32_t)(serial % ADDRESSES), row) = make_row(serial);
        mt_shuffle_writer_flush(&writer);
    }
    mt_shuffle_writer_close(&writer);
    mt_shuffle_sort(shuffle);
}

static void check_rows_come_back_in_order(mt_scratch *scratch)
{
    mt_shuffle shuffle;
    size_t count = 0;
    mt_shuffle_open(&shuffle, sizeof(row), ADDRESSES, scratch);
    post_rows(&shuffle);
    for (int32_t address = 0; address < ADDRESSES; address++) {
        mt_shuffle_reader reader = mt_shuffle_reader_open(&shuffle, address);
        row last = {.key = INT64_MIN};
        for (const row *next; (next = mt_shuffle_next(&reader, row)); last = *next, count++) {
            row expected = make_row(next->serial);
            assert_memory_equal(next, &expected, sizeof expected);
            assert_int_equal(next->serial % ADDRESSES, address);
            assert_true(next->key > last.key ||
                        (next->key == last.key && next->serial > last.serial));
        }
        mt_shuffle_reader_close(&reader);
    }
    assert_int_equal(count, SENDERS * ROWS);
    assert_int_equal(mt_shuffle_status(&shuffle), MT_OK);
    assert_int_equal(shuffle.buffer_bytes, 0);
    for (int64_t page = 0; page < shuffle.tape.size / MT_PAGE_BYTES; page++)
        assert_int_equal(shuffle.tape.pages.rows[page].spent_bytes, MT_PAGE_BYTES);
    mt_shuffle_close(&shuffle);
}

static void rows_in_memory(void **state)
{
    (void)state;
    mt_scratch scratch;
    mt_scratch_open(&scratch, NULL, 1 << 24);
    check_rows_come_back_in_order(&scratch);
    assert_int_equal(scratch.file_bytes, 0);
    assert_int_equal(scratch.spare_pages, (1 << 24) / MT_PAGE_BYTES);
    mt_scratch_close(&scratch);
}

static void rows_past_the_budget_reuse_the_file(void **state)
{
    (void)state;
    mt_scratch scratch;
    mt_scratch_open(&scratch, NULL, MT_PAGE_BYTES);
    check_rows_come_back_in_order(&scratch);
    int64_t first_bytes = scratch.file_bytes;
    assert_true(first_bytes > 0);
    check_rows_come_back_in_order(&scratch);
    assert_int_equal(scratch.file_bytes, first_bytes);
    assert_int_equal(scratch.spare_pages, 1);
    mt_scratch_close(&scratch);
}

static void no_room_for_a_file_is_named(void **state)
{
    (void)state;
    mt_shuffle shuffle;
    setenv("TMPDIR", "/dev/null/nowhere", 1);
    mt_scratch scratch;
    mt_scratch_open(&scratch, "/dev/null/first", 0);
    mt_shuffle_open(&shuffle, sizeof(row), ADDRESSES, &scratch);
    post_rows(&shuffle);
    unsetenv("TMPDIR");
    assert_int_equal(mt_shuffle_status(&shuffle), MT_ERR_SYSTEM);
    assert_non_null(strstr(mt_error_text(), "scratch file in /dev/null/nowhere"));
    mt_shuffle_close(&shuffle);
    mt_scratch_close(&scratch);
}

/* Changes of every sign, size and number of low zero bits, in full and in partial batches. */
static void batches_keep_every_bit(void **state)
{
    (void)state;
    enum { COUNT = MT_BATCH_ROWS + 3, WORDS = 3 };
    for (int shift = 0; shift < 64; shift++)
        for (int bits = 1; bits <= 64; bits++) {
            int64_t words[COUNT * WORDS], found[COUNT * WORDS];
            mt_keyed_row rows[COUNT];
            uint8_t packed[9 * COUNT * WORDS + MT_PACKET_SLACK] = {0};
            for (size_t i = 0; i < MT_COUNT(words); i++) {
                uint64_t value = (scramble(i) << 1 | i % 2) >> (64 - bits);
                words[i] = (int64_t)((i % 5 ? value : -value) << shift);
                rows[i / WORDS] = (mt_keyed_row){0, &words[i - i % WORDS]};
            }
            const uint8_t *end = mt_batches_pack(packed, rows, COUNT, WORDS);
            const uint8_t *at =
                mt_batch_unpack(packed, found, MT_BATCH_ROWS, WORDS, (int64_t[WORDS]){0});
            int64_t *rest = found + (size_t)MT_BATCH_ROWS * WORDS;
            at = mt_batch_unpack(at, rest, 3, WORDS, rest - WORDS);
            assert_ptr_equal(at, end);
            assert_memory_equal(found, words, sizeof words);
        }
}

/* Packets of 2,048 rows would be 16,384 here. Past 8,192 they have 4,096. */
static void packets_grow_with_their_list(void **state)
{
    (void)state;
    mt_scratch scratch;
    mt_shuffle shuffle;
    mt_shuffle_writer writer;
    mt_scratch_open(&scratch, NULL, 1 << 28);
    mt_shuffle_open(&shuffle, sizeof(row), 1, &scratch);
    assert_int_equal(mt_shuffle_writer_open(&writer, &shuffle), MT_OK);
    for (int64_t i = 0; i < INT64_C(1) << 25; i++)
        *mt_shuffle_add(&writer, 0, row) = (row){0};
    assert_in_range(shuffle.packets.count, 8192 + 4095, 8192 + 4097);
    mt_shuffle_writer_close(&writer);
    mt_shuffle_close(&shuffle);
    mt_scratch_close(&scratch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_in_memory),
        cmocka_unit_test(rows_past_the_budget_reuse_the_file),
        cmocka_unit_test(no_room_for_a_file_is_named),
        cmocka_unit_test(batches_keep_every_bit),
        cmocka_unit_test(packets_grow_with_their_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
