#include "views/charts/source.h"

#include <string.h>

#include "base/rows.h"
#include "model/hotspots.h"
#include "views/charts/source_file.h"

/* A routine needs this part of the job's time to be listed, and a line of its routine's. */
enum { ROUTINE_PARTS = 200, LINE_PARTS = 200 };
enum { NEIGHBOUR_LINES = 2, WHOLE_ROUTINE = -1 /* as a line */ };

typedef struct {
    struct {
        int32_t routine, line;
    } key;
    int64_t self_ns, total_ns;
    int64_t counted; /* the last stack that was added to total_ns, plus 1 */
} line_time;

typedef struct {
    int64_t self_ns, below_ns;
} frame_time;

typedef struct {
    const mt_job *job;
    MT_HASH_MAP(line_time) times;
    MT_ARRAY(line_time) sorted;
    int64_t total_ns;
} tally;

static mt_status add_line(tally *self, int32_t routine, int32_t line, int32_t stack,
                          frame_time time)
{
    line_time *sum = mt_hash_at(&self->times, {routine, line});
    if (!sum)
        return mt_fail_memory();
    if (sum->counted <= stack) {
        mt_add(&sum->self_ns, time.self_ns);
        mt_add(&sum->total_ns, mt_plus(time.self_ns, time.below_ns));
    }
    sum->counted = stack + 1;
    return MT_OK;
}

/* From the innermost frame outwards. To a caller, all of the time is in what it calls. */
static mt_status add_stack(tally *self, int32_t stack, frame_time time)
{
    const mt_job *job = self->job;
    mt_add(&self->total_ns, mt_plus(time.self_ns, time.below_ns));
    for (int32_t at = stack; at != MT_NO_FRAME; at = job->frames.rows[at].parent) {
        const mt_job_frame *frame = &job->frames.rows[at];
        const mt_job_routine *routine = &job->routines.rows[frame->routine];
        if (routine->origin != MT_CODE_SYSTEM && *routine->file) {
            MT_TRY(add_line(self, frame->routine, WHOLE_ROUTINE, stack, time));
            if (frame->line > 0 && strcmp(frame->file, routine->file) == 0)
                MT_TRY(add_line(self, frame->routine, frame->line, stack, time));
        }
        time = (frame_time){0, mt_plus(time.self_ns, time.below_ns)};
    }
    return MT_OK;
}

static int by_routine_and_line(const void *first, const void *second)
{
    const line_time *a = first, *b = second;
    return a->key.routine != b->key.routine ? MT_ORDER(a->key.routine, b->key.routine)
                                            : MT_ORDER(a->key.line, b->key.line);
}

/* `times` has zeros for each frame. */
static mt_status add_up(tally *self, frame_time *times)
{
    const mt_job *job = self->job;
    MT_EACH (stack, &job->stacks)
        if (stack->frame != MT_NO_FRAME && MT_STATES_BUSY & 1 << stack->state)
            mt_add(&times[stack->frame].self_ns, stack->duration_ns);
    MT_EACH (path, &job->paths)
        if (path->frame != MT_NO_FRAME &&
            !job->functions.rows[job->sites.rows[path->site].function].outside_wall)
            mt_add(&times[path->frame].below_ns, path->duration_ns);
    for (int32_t frame = 0; (size_t)frame < job->frames.count; frame++)
        if (times[frame].self_ns || times[frame].below_ns)
            MT_TRY(add_stack(self, frame, times[frame]));
    MT_HASH_EACH (time, &self->times)
        MT_TRY(MT_APPEND(&self->sorted, time->key, time->self_ns, .total_ns = time->total_ns));
    MT_SORT(&self->sorted, by_routine_and_line);
    return MT_OK;
}

/* `whole` is the routine's own row among the sorted ones, which its lines follow. */
static mt_status list_lines(tally *self, const line_time *whole, int32_t reach, mt_listing *listing)
{
    const line_time *end = self->sorted.rows + self->sorted.count;
    int64_t next = 1;
    for (const line_time *at = whole + 1; at < end && at->key.routine == listing->routine; at++) {
        if (at->total_ns < whole->total_ns / LINE_PARTS)
            continue;
        for (next = MAX(next, at->key.line - reach);
             next <= MIN((int64_t)at->key.line + reach, INT32_MAX); next++) {
            const line_time *time = mt_hash_find(&self->times, {listing->routine, (int32_t)next});
            MT_TRY(MT_APPEND(&listing->lines, (int32_t)next, time ? time->self_ns : 0,
                             .total_ns = time ? time->total_ns : 0));
        }
    }
    return MT_OK;
}

/* Neighbours past the end of the file are dropped. */
static mt_status add_text(mt_listing *listing, const char *text, mt_text_pool **texts)
{
    int32_t number = 1;
    size_t kept = 0;
    MT_EACH (line, &listing->lines) {
        for (; *text && number < line->line; number++) {
            text = strchrnul(text, '\n');
            text += *text != '\0';
        }
        if (*text && !(line->text = mt_pool_copy(texts, text,
                                                 MIN(strcspn(text, "\r\n"), MT_MAX_SOURCE_LINE))))
            return mt_fail_memory();
        if (line->text || line->total_ns)
            listing->lines.rows[kept++] = *line;
    }
    listing->lines.count = kept;
    return MT_OK;
}

static mt_status fill(tally *self, bool with_text, mt_listing *listing, mt_text_pool **texts)
{
    const line_time key = {.key = {listing->routine, WHOLE_ROUTINE}};
    const line_time *whole =
        bsearch(&key, self->sorted.rows, self->sorted.count, sizeof key, by_routine_and_line);
    char *text = NULL;
    listing->absent = with_text ? "" : "the page was made without sources";
    if (with_text &&
        mt_source_file_read(self->job, &self->job->routines.rows[listing->routine], &text) !=
            MT_OK &&
        !(listing->absent = mt_pool_copy(texts, mt_error_text(), SIZE_MAX)))
        return mt_fail_memory();
    mt_status status = list_lines(self, whole, text ? NEIGHBOUR_LINES : 0, listing);
    if (status == MT_OK && text)
        status = add_text(listing, text, texts);
    free(text);
    return status;
}

static int by_falling_time(const void *first, const void *second)
{
    const mt_listing *a = first, *b = second;
    if (a->self_ns != b->self_ns)
        return MT_ORDER(b->self_ns, a->self_ns);
    return a->total_ns != b->total_ns ? MT_ORDER(b->total_ns, a->total_ns)
                                      : MT_ORDER(a->routine, b->routine);
}

static mt_status choose(tally *self, size_t most, bool with_text, mt_listings *listings)
{
    MT_EACH (time, &self->sorted)
        if (time->key.line == WHOLE_ROUTINE && time->total_ns >= self->total_ns / ROUTINE_PARTS)
            MT_TRY(MT_APPEND(&listings->list, time->key.routine, time->self_ns,
                             .total_ns = time->total_ns));
    MT_SORT(&listings->list, by_falling_time);
    listings->list.count = MIN(listings->list.count, most);
    MT_EACH (listing, &listings->list)
        MT_TRY(fill(self, with_text, listing, &listings->texts));
    return MT_OK;
}

mt_status mt_listings_make(const mt_job *job, size_t most, bool with_text, mt_listings *listings)
{
    tally self = {.job = job};
    *listings = (mt_listings){0};
    frame_time *times = calloc(job->frames.count + 1, sizeof *times);
    mt_status status = times ? add_up(&self, times) : mt_fail_memory();
    if (status == MT_OK && self.sorted.rows)
        status = choose(&self, most, with_text, listings);
    free(times);
    free(self.sorted.rows);
    mt_hash_free(&self.times);
    return status;
}

void mt_listings_free(mt_listings *listings)
{
    MT_EACH (listing, &listings->list)
        free(listing->lines.rows);
    free(listings->list.rows);
    mt_pool_free(&listings->texts);
}
