#include "render/html/code.h"

int32_t mt_html_use_routine(mt_html_code *code, int32_t routine)
{
    bool *is_used = mt_array_at(&code->routines, (size_t)routine);
    if (is_used)
        *is_used = true;
    code->has_failed |= !is_used;
    return routine;
}

int32_t mt_html_use_frame(mt_html_code *code, int32_t frame)
{
    for (int32_t at = frame; at != MT_NO_FRAME; at = code->job->frames.rows[at].parent) {
        bool *is_used = mt_array_at(&code->frames, (size_t)at);
        code->has_failed |= !is_used;
        if (!is_used || *is_used)
            break;
        *is_used = true;
        mt_html_use_routine(code, code->job->frames.rows[at].routine);
    }
    return frame;
}

static json_t *list_frames(const mt_html_code *code)
{
    json_t *list = json_array();
    for (size_t i = 0; i < code->frames.count; i++) {
        const mt_job_frame *frame = &code->job->frames.rows[i];
        if (!code->frames.rows[i])
            continue;
        bool is_own_file = strcmp(frame->file, code->job->routines.rows[frame->routine].file) == 0;
        MT_JSON_PUSH_NUMBERS(&list, (int64_t)i, frame->parent, frame->routine,
                             is_own_file ? frame->line : 0,
                             (frame->flags & (MT_FRAME_CUT | MT_FRAME_JOINED)) != 0);
    }
    return list;
}

static json_t *list_routines(const mt_html_code *code)
{
    json_t *list = json_array();
    for (size_t i = 0; i < code->routines.count; i++) {
        const mt_job_routine *at = &code->job->routines.rows[i];
        if (code->routines.rows[i])
            mt_json_push(&list, json_pack("[Ioooi]", (json_int_t)i, mt_json_text(at->name),
                                          mt_json_text(basename(at->module)),
                                          mt_json_text(basename(at->file)), at->origin));
    }
    return list;
}

json_t *mt_html_code_end(mt_html_code *code)
{
    json_t *made = code->has_failed ? NULL
                                    : json_pack("{so so}", "frames", list_frames(code), "routines",
                                                list_routines(code));
    free(code->frames.rows);
    free(code->routines.rows);
    return made;
}
