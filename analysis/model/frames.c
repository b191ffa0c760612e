#include "model/frames.h"

#include <stdlib.h>

const mt_job_routine *mt_frame_routine(const mt_job *job, int32_t frame)
{
    return frame < 0 ? NULL : &job->routines.rows[job->frames.rows[frame].routine];
}

int32_t mt_frame_own(const mt_job *job, int32_t frame)
{
    int32_t library = frame;
    for (; frame >= 0; frame = job->frames.rows[frame].parent) {
        int32_t origin = mt_frame_routine(job, frame)->origin;
        if (origin == MT_CODE_OWN)
            return frame;
        if (origin == MT_CODE_LIBRARY)
            library = frame;
    }
    return library;
}

int32_t mt_frame_of_routine(const mt_job *job, int32_t frame, int32_t routine)
{
    while (frame >= 0 && job->frames.rows[frame].routine != routine)
        frame = job->frames.rows[frame].parent;
    return frame;
}

/* Parents come first, so the later of two frames is not above the other. */
int32_t mt_frame_common(const mt_job *job, int32_t a, int32_t b)
{
    while (a != b) {
        int32_t *later = a > b ? &a : &b;
        *later = job->frames.rows[*later].parent;
    }
    return a;
}

const char *mt_frame_text(const mt_job *job, int32_t frame, char text[MT_PLACE_TEXT_SIZE])
{
    if (frame < 0)
        return "";
    const mt_job_frame *row = &job->frames.rows[frame];
    mt_place place = {
        .caller = mt_frame_routine(job, frame)->name, .file = row->file, .line = row->line};
    return mt_place_text(&place, text);
}

const char *mt_routine_text(const mt_job *job, int32_t routine, char text[MT_PLACE_TEXT_SIZE])
{
    if (routine < 0)
        return "";
    const mt_job_routine *row = &job->routines.rows[routine];
    return mt_place_text(&(mt_place){.caller = row->name, .file = row->file, .line = row->line},
                         text);
}

/* Of a deeper stack, the outer frames are left out. */
enum { MAX_PRINTED_FRAMES = 1024 };

void mt_frame_print_stack(const mt_job *job, int32_t frame, FILE *stream)
{
    const mt_job_frame *stack[MAX_PRINTED_FRAMES];
    size_t depth = 0;
    if (frame < 0)
        fputs("[unknown]", stream);
    for (; frame >= 0 && depth < MAX_PRINTED_FRAMES; frame = stack[depth++]->parent)
        stack[depth] = &job->frames.rows[frame];
    for (bool is_cut = frame >= 0; depth-- > 0; is_cut = false) {
        if (is_cut || stack[depth]->flags & (MT_FRAME_CUT | MT_FRAME_JOINED))
            fputs("[cut];", stream);
        fputs(job->routines.rows[stack[depth]->routine].name, stream);
        if (depth > 0)
            fputc(';', stream);
    }
}

char *mt_frame_stack_text(const mt_job *job, int32_t frame)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    mt_frame_print_stack(job, frame, stream);
    bool failed = ferror(stream);
    if (fclose(stream) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
