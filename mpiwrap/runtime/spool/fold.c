#include "runtime/spool/fold.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/spool/file.h"
#include "runtime/state.h"
#include "trace/spool/adding.h"

enum { FIRST_AREA_BYTES = 32 << 10 };

static mt_totals totals = MT_TOTALS_EMPTY;
static uint64_t generation;
static mt_area areas[2]; /* written in turn, so that a kill leaves one whole */

mt_status mt_fold_start(void)
{
    MT_TRY(mt_spool_add_area(FIRST_AREA_BYTES, &areas[0]));
    MT_TRY(mt_spool_add_area(FIRST_AREA_BYTES, &areas[1]));
    if (mt_settings.profile)
        mt_fold_cut_timeline(1);
    return MT_OK;
}

void mt_fold_cut_timeline(uint64_t ticks)
{
    if (mt_header->cut && mt_header->cut <= ticks)
        return;
    mt_publish(&mt_header->cut, ticks);
    /* Totals cannot tell afterwards which calls overlapped, so from now on the threads keep track.
     */
    if (mt_thread_multiple && !mt_header->union_since) {
        mt_publish(&mt_header->union_since, mt_now());
        mt_slow_path_flags |= MT_SLOW_UNION;
    }
}

static mt_status save(void)
{
    mt_area *area = &areas[generation % 2];
    size_t bytes = sizeof generation + totals.tallies.count * sizeof(mt_tally);
    if (sizeof(mt_chunk_head) + bytes > area->bytes)
        MT_TRY(mt_spool_add_area(2 * bytes, area));
    uint64_t *body = malloc(bytes);
    if (!body)
        return mt_fail_memory();
    body[0] = generation + 1;
    mt_tally *next = (mt_tally *)(body + 1), *tally;
    for (size_t place = 0; (tally = mt_map_next(&totals.tallies, &place));)
        *next++ = *tally;
    mt_status status = mt_spool_put(area->offset, MT_CHUNK_TOTALS, body, bytes);
    generation += status == MT_OK;
    free(body);
    return status;
}

void mt_fold_block(const mt_slot *slot)
{
    mt_id_bounds bounds = {mt_header->world_size, MT_MAX_THREADS, MT_MAX_EVENTS, MT_MAX_REGIONS};
    mt_cursor cursor = {0};
    mt_record record = {0};
    mt_totals_set_window(&totals, mt_header);
    mt_cursor_start(&cursor, &slot->block, slot->used, &bounds);
    for (mt_record_type type;
         mt_cursor_peek(&cursor, &type) && mt_cursor_take(&cursor, type, &record);)
        mt_totals_add(&totals, &record);
    mt_totals_at(&totals, MT_TALLY_SLOT, (int32_t)slot->block.slot, 0)->slot.block =
        slot->block.number;
    totals.incomplete |= cursor.broken;
    if (save() == MT_OK && !totals.incomplete)
        mt_header->unsaved &= ~(uint32_t)MT_UNSAVED_TOTALS;
    else
        mt_header->unsaved |= MT_UNSAVED_TOTALS;
}
