/* A slot: where one thread at a time records. It holds the thread's present call, its open regions
 * and the block that it is filling.
 *
 * The rank may be killed between any two stores, and a page may be lost or damaged later. So each
 * part has a check that one store brings up to date, after the part itself. For the parts that
 * every call writes it is a plain sum of their words, which costs an addition a word. */
#ifndef MT_TRACE_SPOOL_SLOT_H
#define MT_TRACE_SPOOL_SLOT_H

#include "trace/spool/format.h"

enum {
    MT_SLOT_IDLE = 1,             /* in place of a sum: that part holds nothing now */
    MT_AWAITED_WEIGHT = 0x3779b1, /* what each awaited operation adds, beside its words */
    MT_MAX_OPEN_VISITS = 256,
};

typedef struct {
    uint64_t start, mpi_ticks, paused_ticks; /* the last two as they stood at the start */
    uint64_t region;
    uint64_t sum; /* mt_open_visit_sum */
} mt_open_visit;

static inline uint64_t mt_open_visit_sum(const mt_open_visit *visit)
{
    return visit->start + visit->mpi_ticks + visit->paused_ticks + visit->region + MT_CHUNK_MAGIC;
}

typedef struct {
    /* block_checksum plus the words of the committed records, a run of polls counting by its first
     * word alone. It is also all that says where they end. */
    uint64_t sum;

    uint64_t call_sum; /* of the next three and the awaited operations */
    uint64_t call_start;
    uint32_t call_site;
    uint32_t awaited_count; /* may exceed MT_MAX_AWAITED */
    uint64_t awaited[MT_MAX_AWAITED][MT_OP_MAX_WORDS];

    /* What the latest run of polls that was described is for. */
    uint64_t polls_sum, polls_start, polled_count;
    uint64_t polled[MT_MAX_AWAITED][MT_OP_MAX_WORDS];

    mt_checked thread; /* plus one; 0 while the slot is free */
    mt_checked tool_ticks;
    mt_checked open_count;
    mt_open_visit open[MT_MAX_OPEN_VISITS]; /* outermost first */

    uint64_t block_checksum;
    mt_block_head block;
    uint64_t words[];
} mt_slot;

enum { MT_SLOT_WORDS = (MT_SLOT_BYTES - sizeof(mt_slot)) / 8 };

/* A reader may look at a slot at any moment, so what a store announces must come before it. */
static inline void mt_publish(uint64_t *field, uint64_t value)
{
    __atomic_store_n(field, value, __ATOMIC_RELEASE);
}

/* Marks a part as being changed, before the first store to it. */
static inline void mt_withdraw(uint64_t *sum)
{
    __atomic_store_n(sum, MT_SLOT_IDLE, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* ---- For the rank. ---- */

/* Takes zeroed memory. */
void mt_slot_start(mt_slot *slot, uint32_t number);

/* Empties the block, and returns its sum. */
uint64_t mt_slot_start_block(mt_slot *slot, int32_t thread, uint32_t site);

/* Keeps the operations that the present call awaits as those of the run of polls from `start`. */
void mt_slot_describe_polls(mt_slot *slot, uint64_t start);

/* Copies a slot whose thread may be at work, but not at starting a block, so that the copy's checks
 * hold. Both have MT_SLOT_BYTES. Returns how many bytes of the copy count. Write them to a file
 * last page first. */
size_t mt_slot_snapshot(const mt_slot *slot, mt_slot *copy);

/* ---- For readers, which have a copy. ---- */

typedef struct {
    bool head, records, call, polls, visits;
} mt_slot_verdict;

/* Says which parts are sound, and clears those that are not or hold nothing: an idle call_start and
 * polls_start become 0. `used` gets the words of the committed records. A copy made while the slot
 * was `changing` may have caught its last run of polls half changed. */
mt_slot_verdict mt_slot_check(mt_slot *copy, bool changing, size_t *used);

#endif
