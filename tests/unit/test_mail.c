/* The merge's mail, in memory and through its file, and its ledger. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "timeline/ledger.h"
#include "timeline/mail.h"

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

static void post_rows(mt_mail *mail)
{
    mt_outbox outbox;
    assert_int_equal(mt_outbox_open(&outbox, mail), MT_OK);
    for (int32_t from = SENDERS - 1; from >= 0; from--) {
        mt_outbox_begin(&outbox, from);
        for (int64_t serial = from * ROWS; serial < (from + 1) * ROWS; serial++)
            *(row *)mt_outbox_add(&outbox, (int32_t)(serial % ADDRESSES)) = make_row(serial);
        mt_outbox_flush(&outbox);
    }
    mt_outbox_close(&outbox);
    mt_mail_sort(mail);
}

static void check_rows_come_back_in_order(mt_scratch *scratch)
{
    mt_mail mail;
    size_t count = 0;
    mt_mail_open(&mail, sizeof(row), ADDRESSES, scratch);
    post_rows(&mail);
    for (int32_t address = 0; address < ADDRESSES; address++) {
        mt_inbox inbox = mt_inbox_open(&mail, address);
        row last = {.key = INT64_MIN};
        for (const row *next; (next = mt_inbox_next(&inbox)); last = *next, count++) {
            row expected = make_row(next->serial);
            assert_memory_equal(next, &expected, sizeof expected);
            assert_int_equal(next->serial % ADDRESSES, address);
            assert_true(next->key > last.key ||
                        (next->key == last.key && next->serial > last.serial));
        }
        mt_inbox_close(&inbox);
    }
    assert_int_equal(count, SENDERS * ROWS);
    assert_int_equal(mt_mail_status(&mail), MT_OK);
    assert_int_equal(mail.buffer_bytes, 0);
    for (int64_t page = 0; page < mail.tape.size / MT_PAGE_BYTES; page++)
        assert_int_equal(mail.tape.pages.rows[page].spent_bytes, MT_PAGE_BYTES);
    mt_mail_close(&mail);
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
    mt_mail mail;
    setenv("TMPDIR", "/dev/null/nowhere", 1);
    mt_scratch scratch;
    mt_scratch_open(&scratch, "/dev/null/first", 0);
    mt_mail_open(&mail, sizeof(row), ADDRESSES, &scratch);
    post_rows(&mail);
    unsetenv("TMPDIR");
    assert_int_equal(mt_mail_status(&mail), MT_ERR_SYSTEM);
    assert_non_null(strstr(mt_error_text(), "scratch file in /dev/null/nowhere"));
    mt_mail_close(&mail);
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

static void ledger_keeps_what_was_not_removed(void **state)
{
    (void)state;
    mt_ledger ledger = {0};
    for (int32_t i = 0; i < ROWS; i++)
        mt_ledger_at(&ledger, (mt_ledger_key){i % 10, i / 10 % 10, i / 100, -1})->sums[0] = i;
    for (int32_t i = 0; i < ROWS; i += 3)
        mt_ledger_remove(
            &ledger, mt_ledger_find(&ledger, (mt_ledger_key){i % 10, i / 10 % 10, i / 100, -1}));
    for (int32_t i = 0; i < ROWS; i++) {
        const mt_ledger_entry *entry =
            mt_ledger_find(&ledger, (mt_ledger_key){i % 10, i / 10 % 10, i / 100, -1});
        assert_int_equal(entry ? entry->sums[0] : -1, i % 3 ? i : -1);
    }
    free(ledger.slots);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_in_memory),
        cmocka_unit_test(rows_past_the_budget_reuse_the_file),
        cmocka_unit_test(no_room_for_a_file_is_named),
        cmocka_unit_test(batches_keep_every_bit),
        cmocka_unit_test(ledger_keeps_what_was_not_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
