/* A slot's checks at every point where a kill can fall, and reading past what is not known. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "trace/spool/pack.h"
#include "trace/spool/slot.h"
#include "trace/spool/totals.h"

enum { LATER_RECORD = 0x3b, LATER_CHUNK = 77, LATER_TALLY = 99, LATER_OP = 200 };

typedef struct {
    mt_slot *slot;
    uint64_t *cursor, sum;
} block;

static block start_block(void)
{
    mt_slot *slot = calloc(1, MT_SLOT_BYTES);
    assert_non_null(slot);
    mt_slot_start(slot, 0);
    return (block){slot, slot->words, mt_slot_start_block(slot, 0, 0)};
}

static void add_call(block *own, uint64_t start)
{
    mt_site site = mt_site_of(0);
    own->sum += mt_call_encode(own->cursor, MT_RECORD_CALL, &site, start, 5);
    own->cursor += MT_CALL_WORDS;
}

static void add_op(block *own, uint8_t kind)
{
    mt_op op = {.bytes_sent = 1000, .kind = kind};
    size_t words = mt_op_length(MT_RECORD_DONE, &op, false);
    own->sum += mt_op_encode(own->cursor, MT_RECORD_DONE, &op, words);
    own->cursor += words;
}

static bool is_sound(mt_slot_verdict sound)
{
    return sound.head && sound.records && sound.call && sound.polls && sound.visits;
}

static void any_flipped_bit_spoils_a_checked_number(void **state)
{
    (void)state;
    assert_false(mt_checked_is_sound((mt_checked){0}));
    for (uint64_t value = 0; value < UINT64_C(1) << 56; value = 3 * value + 1) {
        mt_checked number = mt_checked_of(value);
        assert_true(mt_checked_is_sound(number));
        assert_int_equal(mt_checked_get(&number), value);
        for (int bit = 0; bit < 64; bit++)
            assert_false(mt_checked_is_sound((mt_checked){number.word ^ UINT64_C(1) << bit}));
    }
}

static void records_count_from_their_commit_on(void **state)
{
    (void)state;
    block own = start_block();
    size_t used;
    add_call(&own, 10);
    own.slot->sum = own.sum;
    add_call(&own, 20);
    add_op(&own, MT_OP_SEND);
    assert_true(is_sound(mt_slot_check(own.slot, false, &used)));
    assert_int_equal(used, 2);
    own.slot->sum = own.sum;
    assert_true(is_sound(mt_slot_check(own.slot, false, &used)));
    assert_int_equal(used, 2 + 2 + 3);

    for (size_t bit = 0; bit < 64 * (2 + 2 + 3); bit++) {
        own.slot->words[bit / 64] ^= UINT64_C(1) << bit % 64;
        assert_false(mt_slot_check(own.slot, false, &used).records);
        own.slot->words[bit / 64] ^= UINT64_C(1) << bit % 64;
    }
    free(own.slot);
}

static void an_awaited_operation_may_be_half_announced(void **state)
{
    (void)state;
    block own = start_block();
    size_t used;
    own.slot->call_start = own.slot->call_sum = 500;
    mt_op_encode(own.slot->awaited[0], MT_RECORD_DONE, &(mt_op){.kind = MT_OP_RECEIVE}, 3);
    own.slot->awaited_count = 1;
    assert_true(is_sound(mt_slot_check(own.slot, false, &used)));
    assert_int_equal(own.slot->call_start, 500);
    assert_int_equal(own.slot->awaited_count, 0);
    own.slot->call_start++;
    assert_false(mt_slot_check(own.slot, false, &used).call);
    free(own.slot);
}

static void append(FILE *file, uint32_t type, const void *body, size_t bytes)
{
    mt_chunk_head head = mt_chunk_head_for(type, body, bytes);
    assert_int_equal(fwrite(&head, sizeof head, 1, file) + fwrite(body, bytes, 1, file), 2);
}

static void write_later_spool(FILE *file, const block *own)
{
    static union {
        mt_spool_header header;
        char bytes[MT_SPOOL_HEADER_BYTES];
    } page = {.header.world_size = 1};
    page.header.first = mt_clock_anchor();
    usleep(1000);
    mt_spool_header_start(&page.header);
    mt_checked_set(&page.header.ending, MT_ENDING_EXITED);
    memset(page.bytes + sizeof page.header, 0x5a, 64);
    assert_int_equal(fwrite(&page, sizeof page, 1, file), 1);

    struct {
        uint64_t generation;
        mt_tally tally;
    } totals = {1, {.key = mt_tally_key((mt_tally_kind)LATER_TALLY, 0, 0)}};
    struct {
        mt_definition head;
        char texts[16];
    } site = {.texts = "MPI_Send"};
    append(file, LATER_CHUNK, "unknown", 8);
    append(file, MT_CHUNK_TOTALS, &totals, sizeof totals);
    append(file, MT_CHUNK_SITE, &site, sizeof site);
    append(file, MT_CHUNK_BLOCK, &own->slot->block,
           (size_t)((char *)own->cursor - (char *)&own->slot->block));
    mt_checked_set(&page.header.length, (uint64_t)ftell(file));
    rewind(file);
    assert_int_equal(fwrite(&page, sizeof page, 1, file), 1);
    fflush(file);
}

static void what_a_later_release_adds_is_passed_over(void **state)
{
    (void)state;
    block own = start_block();
    add_call(&own, 10);
    memcpy(own.cursor, &(mt_record_head){.type = LATER_RECORD, .words = 7}, sizeof(mt_record_head));
    own.cursor += 7;
    add_call(&own, 20);
    add_op(&own, LATER_OP);
    add_op(&own, MT_OP_SEND);
    FILE *file = tmpfile();
    assert_non_null(file);
    write_later_spool(file, &own);

    char path[32];
    mt_profile profile;
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    assert_int_equal(mt_spool_profile(path, &profile), MT_OK);
    assert_false(profile.info.damaged);
    assert_int_equal(profile.sites.rows[0].calls, 2);
    assert_int_equal(profile.sites.rows[0].bytes_sent, 1000);
    mt_profile_free(&profile);
    fclose(file);
    free(own.slot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_flipped_bit_spoils_a_checked_number),
        cmocka_unit_test(records_count_from_their_commit_on),
        cmocka_unit_test(an_awaited_operation_may_be_half_announced),
        cmocka_unit_test(what_a_later_release_adds_is_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
