#include "status/standing.h"

#include <stdio.h>

#include "base/rows.h"
#include "model/origin.h"

/* The innermost function of the program's own, and its caller; failing those, the innermost. */
typedef struct {
    char own[2][MT_PLACE_TEXT_SIZE], innermost[MT_PLACE_TEXT_SIZE];
    size_t count;
} naming;

static const mt_last_stack_row *choose(const mt_profile *profile, int32_t thread, int64_t since_ns)
{
    const mt_last_stack_row *own = NULL, *busy = NULL;
    MT_EACH (row, &profile->last_stacks) {
        if (row->frame == MT_NO_FRAME || row->time_ns <= since_ns)
            continue;
        if (row->thread == thread)
            own = row;
        else if (row->state != MT_DOING_IDLE && (!busy || row->time_ns > busy->time_ns))
            busy = row;
    }
    return own && own->state == MT_DOING_IDLE && busy ? busy : own;
}

static mt_status name_frame(const mt_profile *profile, const mt_frame_row *frame,
                            mt_places **places, naming *names)
{
    const mt_module_row *module = frame->module < 0 ? NULL : &profile->modules.rows[frame->module];
    const mt_source_function *functions;
    int32_t number = -1;
    size_t count;
    if (module)
        MT_TRY(mt_places_module(places, module, &number));
    MT_TRY(mt_places_find_frame(places, number, frame, &functions, &count));
    while (count > 0 && names->count < MT_COUNT(names->own)) {
        const mt_source_function *at = &functions[--count];
        const mt_place place = {at->name, at->line > 0 ? at->file : "", .line = at->line};
        const mt_job_routine routine = {at->name, module ? module->path : "", at->function_file,
                                        .is_named = at->is_named};
        if (!*names->innermost)
            mt_place_text(&place, names->innermost);
        if (mt_origin_of(&routine) == MT_CODE_OWN)
            mt_place_text(&place, names->own[names->count++]);
    }
    return MT_OK;
}

mt_status mt_standing_find(const mt_profile *profile, int32_t thread, int64_t since_ns,
                           mt_places **places, mt_standing *standing)
{
    static const char *const doings[MT_DOING_COUNT] = {
        [MT_DOING_IO] = "reading or writing",      [MT_DOING_SLEEP] = "asleep",
        [MT_DOING_LOCK] = "waiting for a lock",    [MT_DOING_IDLE] = "waiting for other threads",
        [MT_DOING_GPU_WAIT] = "waiting for a GPU",
    };
    const mt_last_stack_row *last = choose(profile, thread, since_ns);
    naming names = {0};
    *standing = (mt_standing){.doing = ""};
    if (!last)
        return MT_OK;
    for (int32_t at = last->frame; at != MT_NO_FRAME && names.count < MT_COUNT(names.own);
         at = profile->frames.rows[at].parent)
        MT_TRY(name_frame(profile, &profile->frames.rows[at], places, &names));
    snprintf(standing->place, sizeof standing->place, "in %.240s%s%.240s",
             names.count ? names.own[0] : names.innermost, names.count > 1 ? ", called from " : "",
             names.own[1]);
    standing->doing = doings[last->state] ? doings[last->state] : "";
    standing->time_ns = last->time_ns;
    return MT_OK;
}
