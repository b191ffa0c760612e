#include "runtime/probes/snapshot.h"

enum { LEAST_AREA_BYTES = 4096 };

mt_status mt_snapshot_save(mt_snapshot *snapshot, uint64_t *body, size_t bytes)
{
    mt_area *area = &snapshot->areas[snapshot->generation % 2];
    uint64_t needed = sizeof(mt_chunk_head) + bytes;
    if (needed > area->bytes)
        MT_TRY(mt_spool_add_area(needed < LEAST_AREA_BYTES ? LEAST_AREA_BYTES : 2 * needed, area));
    body[0] = snapshot->generation + 1;
    MT_TRY(mt_spool_put(area->offset, snapshot->type, body, bytes));
    snapshot->generation++;
    return MT_OK;
}
