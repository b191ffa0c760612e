#include "model/shapes.h"

#include "base/rows.h"

mt_status mt_shapes_update(mt_shapes *shapes, const mt_job *job)
{
    for (size_t row = shapes->of_frames.count; row < job->frames.count; row++) {
        const mt_job_frame *frame = &job->frames.rows[row];
        size_t known = shapes->known.count;
        mt_shape_entry *entry =
            mt_hash_at(&shapes->known, {mt_shape_of(shapes, frame->parent), frame->routine,
                                        (frame->flags & (MT_FRAME_CUT | MT_FRAME_JOINED)) != 0});
        if (!entry)
            return mt_fail_memory();
        if (shapes->known.count > known)
            entry->shape = (int32_t)row;
        MT_TRY(MT_APPEND(&shapes->of_frames, entry->shape));
    }
    return MT_OK;
}

void mt_shapes_free(mt_shapes *shapes)
{
    free(shapes->of_frames.rows);
    mt_hash_free(&shapes->known);
}
