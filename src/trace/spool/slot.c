#include "trace/spool/slot.h"

#include <string.h>

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define IS_FUZZING true /* sums then always hold, or no mutation would get past them */
#else
#define IS_FUZZING false
#endif

enum { BLOCK_CHECKED_BYTES = offsetof(mt_block_head, tool_ticks) };

void mt_slot_start(mt_slot *slot, uint32_t number)
{
    slot->call_sum = slot->polls_sum = MT_SLOT_IDLE;
    mt_checked_set(&slot->thread, 0);
    mt_checked_set(&slot->tool_ticks, 0);
    mt_checked_set(&slot->open_count, 0);
    slot->block.slot = number;
}

uint64_t mt_slot_start_block(mt_slot *slot, int32_t thread, uint32_t site)
{
    mt_withdraw(&slot->sum);
    slot->block.number++;
    slot->block.thread = thread;
    slot->block.site = site;
    slot->block_checksum = mt_spool_checksum(&slot->block, BLOCK_CHECKED_BYTES);
    mt_publish(&slot->sum, slot->block_checksum);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return slot->block_checksum;
}

static uint64_t sum_of(const uint64_t *words, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += words[i];
    return sum;
}

static uint64_t operations_sum(uint64_t ops[][MT_OP_MAX_WORDS], uint64_t count)
{
    uint64_t sum = count * MT_AWAITED_WEIGHT;
    for (size_t i = 0; i < count && i < MT_MAX_AWAITED; i++) {
        size_t words = mt_op_words(ops[i][0]);
        sum += sum_of(ops[i], words < MT_OP_MAX_WORDS ? words : MT_OP_MAX_WORDS);
    }
    return sum;
}

void mt_slot_describe_polls(mt_slot *slot, uint64_t start)
{
    mt_withdraw(&slot->polls_sum);
    slot->polls_start = start;
    size_t count = slot->polled_count = slot->awaited_count;
    memcpy(slot->polled, slot->awaited,
           (count < MT_MAX_AWAITED ? count : MT_MAX_AWAITED) * sizeof *slot->polled);
    mt_publish(&slot->polls_sum, start + operations_sum(slot->polled, count));
}

/* The count goes up before the sum does: by one, or at once by all that are not listed. */
static bool check_call(mt_slot *slot)
{
    uint32_t count = slot->awaited_count;
    const uint32_t counts[] = {count, count - 1, MT_MAX_AWAITED, MT_MAX_AWAITED + 1};
    for (size_t i = 0; i < MT_COUNT(counts) && slot->call_sum != MT_SLOT_IDLE; i++) {
        uint64_t sum =
            slot->call_start + slot->call_site + operations_sum(slot->awaited, counts[i]);
        if (counts[i] <= count && slot->call_site < MT_MAX_SITES &&
            (sum == slot->call_sum || IS_FUZZING)) {
            slot->awaited_count = counts[i];
            return true;
        }
    }
    slot->call_start = 0;
    return slot->call_sum == MT_SLOT_IDLE;
}

static bool check_polls(mt_slot *slot)
{
    if (slot->polls_sum == slot->polls_start + operations_sum(slot->polled, slot->polled_count) ||
        IS_FUZZING)
        return true;
    slot->polls_start = slot->polled_count = 0;
    return slot->polls_sum == MT_SLOT_IDLE;
}

static bool check_visits(mt_slot *slot)
{
    uint64_t count = mt_checked_get(&slot->open_count), sound = 0;
    while (sound < count && sound < MT_MAX_OPEN_VISITS &&
           (slot->open[sound].sum == mt_open_visit_sum(&slot->open[sound]) || IS_FUZZING))
        sound++;
    bool whole = mt_checked_is_sound(slot->open_count) && sound == count;
    if (!whole)
        mt_checked_set(&slot->open_count, 0);
    return whole;
}

static bool is_sound_run(const uint64_t *run)
{
    return !run || run[MT_POLLS_WORDS - 1] == mt_polls_check(run) || IS_FUZZING;
}

/* The committed records are the shortest series of them that has the slot's sum. */
static bool check_records(mt_slot *slot, bool changing, size_t *used)
{
    size_t at = 0;
    uint64_t *last_run = NULL;
    for (uint64_t sum = slot->block_checksum; sum != slot->sum;) {
        uint64_t *record = slot->words + at;
        size_t count = at < MT_SLOT_WORDS ? mt_record_words(*record) : 0;
        if (!count || count > MT_SLOT_WORDS - at) {
            if (IS_FUZZING)
                break;
            return false;
        }
        if (mt_record_type_of(*record) == MT_RECORD_POLLS) {
            if (!is_sound_run(last_run))
                return false;
            last_run = record;
        }
        sum += sum_of(record, record == last_run ? 1 : count);
        at += count;
    }
    if (last_run && (changing || last_run[MT_POLLS_WORDS - 1] == MT_SLOT_IDLE))
        last_run[MT_POLLS_WORDS - 1] = mt_polls_check(last_run);
    if (!is_sound_run(last_run))
        return false;
    *used = at;
    return true;
}

mt_slot_verdict mt_slot_check(mt_slot *copy, bool changing, size_t *used)
{
    *used = 0;
    bool turning = copy->sum == MT_SLOT_IDLE;
    if (turning)
        copy->block.number = 0; /* the old block is safe, and the new one empty */
    bool head =
        mt_checked_is_sound(copy->thread) && mt_checked_is_sound(copy->tool_ticks) &&
        copy->block.slot < MT_MAX_SLOTS &&
        (turning || mt_spool_checksum_is(copy->block_checksum, &copy->block, BLOCK_CHECKED_BYTES));
    return (mt_slot_verdict){head, head && (turning || check_records(copy, changing, used)),
                             check_call(copy), check_polls(copy), check_visits(copy)};
}

/* It races with the slot's thread by design; the sums tell what was caught whole. */
__attribute__((no_sanitize("thread"))) static void copy_words(mt_slot *copy, const mt_slot *slot,
                                                              size_t from, size_t to)
{
    for (size_t i = from / 8; i < to / 8; i++)
        ((uint64_t *)copy)[i] = ((const volatile uint64_t *)slot)[i];
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

size_t mt_slot_snapshot(const mt_slot *slot, mt_slot *copy)
{
    size_t used;
    copy_words(copy, slot, 0, sizeof slot->sum);
    copy_words(copy, slot, sizeof slot->sum, MT_SLOT_BYTES);
    mt_slot_verdict sound = mt_slot_check(copy, true, &used);
    if (!sound.call)
        copy->call_sum = MT_SLOT_IDLE;
    if (!sound.polls)
        copy->polls_sum = MT_SLOT_IDLE;
    return sizeof *copy + used * 8;
}
