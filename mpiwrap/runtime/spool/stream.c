#include "runtime/spool/stream.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/section.h"
#include "runtime/spool/define.h"
#include "runtime/spool/file.h"
#include "runtime/spool/fold.h"
#include "runtime/spool/shares.h"
#include "runtime/state.h"

enum { CACHE_LINE = 128 };

typedef struct stream {
    _Alignas(CACHE_LINE) mt_call call;
    struct stream *next, *next_free;
    uint64_t block_start;
    uint64_t earlier_words; /* in the blocks before this one */
    bool unplaced;          /* its slot is not in the file */
    bool folds;
    mt_excerpt_source source;
} stream;

/* Guarded by the spool's lock. */
static stream *all, *free_streams;
static uint32_t stream_count;
static uint64_t written_bytes; /* of blocks */

/* Blocks that are open at the cut are still written, so room is kept for them. */
static bool has_whole_start(void)
{
    uint64_t to_come = stream_count * mt_share_block_words() * 8 + mt_share_spare_bytes();
    if (mt_share_totals_bytes() > mt_share_first_totals_bytes())
        to_come += 2 * mt_share_totals_bytes();
    return mt_checked_get(&mt_header->length) + to_come + 2 * written_bytes >
           (uint64_t)mt_settings.max_bytes;
}

static mt_status add_stream(void)
{
    if (stream_count == MT_MAX_SLOTS)
        return mt_fail(MT_ERR_LIMIT, "more than %d threads call MPI at once", MT_MAX_SLOTS);
    stream *added = aligned_alloc(CACHE_LINE, sizeof *added);
    if (!added)
        return mt_fail_memory();
    mt_slot *slot = NULL;
    mt_status status = mt_spool_add_slot(&slot);
    if (status != MT_OK && (!stream_count || !(slot = calloc(1, MT_SLOT_BYTES)))) {
        free(added);
        return status;
    }
    if (status != MT_OK)
        mt_spool_header_mark(mt_header, MT_UNSAVED_SLOT, true);
    *added = (stream){
        .call = {.slot = slot,
                 .cursor = slot->words,
                 .limit = slot->words + mt_share_block_words() - MT_POLLS_WORDS - MT_OP_MAX_WORDS,
                 .next_request = (uint64_t)stream_count * MT_MAX_SITES},
        .next = all,
        .next_free = free_streams,
        .block_start = mt_now(),
        .unplaced = status != MT_OK,
        .folds = mt_checked_get(&mt_header->cut)};
    mt_slot_start(slot, stream_count++);
    added->call.sum = mt_slot_start_block(slot, 0, 0);
    mt_checked_add(&mt_header->slots, status == MT_OK);
    all = free_streams = added;
    return MT_OK;
}

mt_status mt_streams_start(void)
{
    MT_TRY(mt_fold_start());
    return add_stream();
}

static stream *take_stream(void)
{
    stream *taken = free_streams || add_stream() == MT_OK ? free_streams : NULL;
    if (taken)
        free_streams = taken->next_free;
    return taken;
}

mt_call *mt_stream_for_samples(void)
{
    mt_spool_lock();
    stream *taken = take_stream();
    if (taken)
        taken->source.holds_samples = true;
    mt_spool_unlock();
    return taken ? &taken->call : NULL;
}

mt_call *mt_stream_borrow(int32_t thread_id)
{
    mt_spool_lock();
    stream *lent = take_stream();
    if (!lent)
        mt_spool_header_mark(mt_header, MT_UNSAVED_THREAD, true);
    mt_spool_unlock();
    if (!lent) {
        mt_warn("a thread is not recorded: %s", mt_error_text());
        return NULL;
    }
    mt_call *call = &lent->call;
    call->mpi_ticks = call->special = 0;
    mt_checked_set(&call->slot->thread, (uint64_t)thread_id + 1);
    mt_stream_mark_time(call);
    return call;
}

void mt_stream_return(mt_call *call)
{
    call->frame = call->adoptable = NULL; /* the thread may have ended inside a call */
    call->depth = 0;
    mt_withdraw(&call->slot->call_sum);
    mt_checked_set(&call->slot->open_count, 0);
    mt_checked_set(&call->slot->thread, 0);
    mt_spool_lock();
    ((stream *)call)->next_free = free_streams;
    free_streams = (stream *)call;
    mt_spool_unlock();
}

int32_t mt_stream_thread(const mt_call *call)
{
    return (int32_t)mt_checked_get(&call->slot->thread) - 1;
}

void mt_stream_mark_time(mt_call *call)
{
    mt_record_head head = {
        .type = MT_RECORD_THREAD, .thread = mt_stream_thread(call), .time = (int64_t)mt_now()};
    mt_stream_append(call, head, NULL, NULL, 0);
    call->polls = NULL;
}

void mt_stream_append(mt_call *call, mt_record_head head, const void *body,
                      const mt_reading *readings, size_t count)
{
    head.words = (uint16_t)(mt_record_fixed_words(head.type) + count * MT_READING_WORDS);
    mt_stream_reserve(call, head.words);
    void *end = mempcpy(call->cursor, &head, sizeof head);
    if (body)
        end = mempcpy(end, body, mt_record_fixed_words(head.type) * 8 - sizeof head);
    if (count)
        memcpy(end, readings, count * sizeof *readings);
    for (size_t i = 0; i < head.words; i++)
        call->sum += *call->cursor++;
    mt_call_commit(call);
}

static void fold(stream *own, size_t used)
{
    const mt_block_head *block = &own->call.slot->block;
    mt_excerpt_source *source = mt_excerpts_are_on() ? &own->source : NULL;
    if (source)
        mt_excerpts_offer(source, block, used);
    mt_fold_block(block, used, source);
}

/* Fails if the block could not be written, which ends the timeline where the block began. */
static mt_status empty_block(stream *own)
{
    mt_slot *slot = own->call.slot;
    size_t used = (size_t)(own->call.cursor - slot->words);
    mt_status status = MT_OK;
    slot->block.tool_ticks = mt_checked_get(&slot->tool_ticks);
    if (!own->folds)
        status = mt_spool_append(MT_CHUNK_BLOCK, &slot->block, sizeof slot->block + used * 8);
    written_bytes += own->folds ? 0 : used * 8;
    if (status != MT_OK)
        mt_fold_cut_timeline(own->block_start);
    if (own->folds || status != MT_OK) {
        fold(own, used);
    } else if (has_whole_start() && !mt_checked_get(&mt_header->cut)) {
        mt_fold_cut_timeline(mt_now());
        mt_fold_reserve();
        mt_excerpts_start();
    }

    own->folds = mt_checked_get(&mt_header->cut);
    own->block_start = mt_now();
    own->earlier_words += used;
    own->call.cursor = slot->words;
    own->call.polls = NULL;
    int32_t thread = mt_stream_thread(&own->call);
    own->call.sum = mt_slot_start_block(slot, thread < 0 ? 0 : thread, own->call.site.id);
    return status;
}

static void warn_of_failure(const char *cause)
{
    if (!mt_spool_is_gone())
        mt_warn("cannot write more of the timeline, so only totals are kept from here on: %s",
                cause);
}

void mt_call_make_room(mt_call *call)
{
    mt_call_commit(call);
    mt_section_enter();
    mt_spool_lock();
    mt_status status = empty_block((stream *)call);
    mt_spool_unlock();
    if (status != MT_OK)
        warn_of_failure(mt_error_text());
    if (mt_fold_lacks_room())
        mt_note("for want of room on the disk, only the longest stacks are kept: their times are "
                "too high, and counts by function too low");
    mt_section_leave(call);
}

void mt_stream_reserve(mt_call *call, size_t words)
{
    if (call->limit - call->cursor < (ptrdiff_t)words)
        mt_call_make_room(call);
}

/* All ranks reach a round number together. It is round enough if the stretch between two such fills
 * a good part of a block. */
void mt_stream_keep_pace(mt_call *call, uint64_t sequence, uint64_t *words_before)
{
    uint64_t used = (uint64_t)(call->cursor - call->slot->words);
    uint64_t words = ((stream *)call)->earlier_words + used, step = words - *words_before;
    uint64_t steps = (sequence & -sequence) / MT_PACE_COLLECTIVES;
    *words_before = words;
    if (steps && step >= MT_SLOT_WORDS * 2 / 5 / steps && used >= MT_SLOT_WORDS / 8 &&
        !mt_excerpts_are_on())
        call->special |= MT_CALL_WRITES_BLOCK;
}

void mt_streams_finish(void)
{
    mt_spool_lock();
    for (stream *each = all; each; each = each->next)
        if (each->unplaced)
            empty_block(each);
    mt_spool_header_mark(mt_header, MT_UNSAVED_SLOT, false);
    mt_spool_unlock();
}
