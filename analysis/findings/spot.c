#include "findings/spot.h"

#include <string.h>

#include "model/callers.h"
#include "model/frames.h"
#include "model/hotspots.h"

#define MOST 0.5
#define NEARLY_ALL 0.6
#define NOTABLE 0.15
#define MUCH 0.3

enum { MOST_CALLERS = 2 };

typedef struct {
    double total_ns, self_ns;
    size_t counted; /* one more than the last row that was */
} routine_sum;

typedef struct {
    mt_finding_context *context;
    const mt_job *job;
    routine_sum *routines;
    double *frame_ns; /* with what it called */
    double all_ns;
    int64_t compute_ns;
} survey;

static routine_sum *sum_of(const survey *self, int32_t frame)
{
    return &self->routines[self->job->frames.rows[frame].routine];
}

static int32_t own_caller(const mt_job *job, int32_t frame)
{
    for (frame = job->frames.rows[frame].parent; frame >= 0; frame = job->frames.rows[frame].parent)
        if (mt_frame_routine(job, frame)->origin == MT_CODE_OWN)
            break;
    return frame;
}

/* First by frame, so that each stack is walked once however many ranks have it. */
static void add_up(survey *self, const mt_weighted_frames *frames, double *own_ns)
{
    const mt_job *job = self->job;
    MT_EACH (row, frames)
        if (row->frame >= 0)
            self->frame_ns[row->frame] += row->ns;
    for (int32_t frame = 0; (size_t)frame < job->frames.count; frame++) {
        if (self->frame_ns[frame] > 0)
            own_ns[mt_frame_own(job, frame)] += self->frame_ns[frame];
        self->frame_ns[frame] = 0;
    }
    for (int32_t frame = 0; (size_t)frame < job->frames.count; frame++) {
        self->all_ns += own_ns[frame];
        sum_of(self, frame)->self_ns += own_ns[frame];
        for (int32_t at = frame; at >= 0 && own_ns[frame] > 0; at = own_caller(job, at)) {
            routine_sum *sum = sum_of(self, at);
            self->frame_ns[at] += own_ns[frame];
            sum->total_ns += sum->counted == (size_t)frame + 1 ? 0 : own_ns[frame];
            sum->counted = (size_t)frame + 1;
        }
    }
}

static int32_t heaviest_frame_of(const survey *self, const routine_sum *routine)
{
    int32_t best = MT_NO_FRAME;
    for (int32_t frame = 0; (size_t)frame < self->job->frames.count; frame++)
        if (sum_of(self, frame) == routine &&
            (best < 0 || self->frame_ns[frame] > self->frame_ns[best]))
            best = frame;
    return best;
}

static int depth_of(const mt_job *job, int32_t frame)
{
    int depth = 0;
    for (; frame >= 0; frame = job->frames.rows[frame].parent)
        depth++;
    return depth;
}

/* The innermost of the functions that hold most of it; failing one, the one that holds most. */
static int32_t find_focus(const survey *self)
{
    const routine_sum *largest = self->routines;
    int32_t focus = MT_NO_FRAME;
    for (size_t i = 0; i < self->job->routines.count; i++) {
        const routine_sum *routine = &self->routines[i];
        if (routine->self_ns > largest->self_ns)
            largest = routine;
        if (routine->total_ns < MOST * self->all_ns)
            continue;
        int32_t frame = heaviest_frame_of(self, routine);
        if (depth_of(self->job, frame) > depth_of(self->job, focus))
            focus = frame;
    }
    return focus >= 0 ? focus : heaviest_frame_of(self, largest);
}

static const char *text_of(const survey *self, int32_t frame)
{
    char text[MT_PLACE_TEXT_SIZE];
    return mt_finding_print(self->context, "%s", mt_frame_text(self->job, frame, text));
}

static const char *with_callers(const survey *self, int32_t focus)
{
    const mt_job *job = self->job;
    const char *text = text_of(self, focus), *name = mt_frame_routine(job, focus)->name;
    int callers = 0;
    for (int32_t at = own_caller(job, focus); at >= 0 && callers < MOST_CALLERS;
         at = own_caller(job, at)) {
        const mt_job_routine *routine = mt_frame_routine(job, at);
        if (!routine->is_named || strcmp(routine->name, name) == 0 ||
            sum_of(self, at)->total_ns < MUCH * sum_of(self, focus)->total_ns)
            continue;
        name = routine->name;
        text = mt_finding_print(self->context, "%s%s%s", text,
                                callers++ ? ", from " : ", called from ", text_of(self, at));
    }
    return text;
}

/* The outermost function that spends most of its time so, as one that writes all the output. */
static int32_t find_entry(const survey *self, int32_t focus, const mt_hotspots *all)
{
    int32_t entry = focus;
    for (int32_t at = focus; at >= 0; at = own_caller(self->job, at))
        MT_EACH (hotspot, all)
            if (hotspot->routine == self->job->frames.rows[at].routine &&
                mt_frame_routine(self->job, at)->is_named &&
                sum_of(self, at)->total_ns >= MOST * self->all_ns &&
                sum_of(self, at)->total_ns >= NEARLY_ALL * (double)hotspot->total_ns &&
                self->all_ns < MOST * (double)self->compute_ns)
                entry = at;
    return entry;
}

/* Beside the focus, or within one that only passes the time on. */
static const routine_sum *find_second(const survey *self, int32_t focus)
{
    const routine_sum *second = NULL;
    for (size_t i = 0; i < self->job->routines.count; i++) {
        const routine_sum *routine = &self->routines[i];
        if (routine != sum_of(self, focus) && routine->self_ns >= NOTABLE * self->all_ns &&
            (!second || routine->self_ns > second->self_ns))
            second = routine;
    }
    return second;
}

/* That, where the focus is deep inside it; else the focus. */
static int32_t find_distant_entry(survey *self, int32_t focus)
{
    mt_hotspots all;
    self->context->short_of_memory |= mt_hotspots_make(self->job, MT_ALL_HOTSPOTS, &all) != MT_OK;
    MT_EACH (hotspot, &all)
        mt_add(&self->compute_ns, hotspot->self_ns);
    int32_t entry = find_entry(self, focus, &all);
    free(all.rows);
    return depth_of(self->job, focus) - depth_of(self->job, entry) > MOST_CALLERS ? entry : focus;
}

/* Of the time in the frame's routine, the share that comes through the frame's caller. */
static double share_of_caller(const mt_job *job, const double *frame_ns, int32_t frame)
{
    int32_t routine = job->frames.rows[frame].routine;
    int32_t caller = job->frames.rows[own_caller(job, frame)].routine;
    double all_ns = 0, through_ns = 0;
    for (int32_t each = 0; (size_t)each < job->frames.count; each++) {
        int32_t above = job->frames.rows[each].routine == routine ? own_caller(job, each) : -1;
        if (above >= 0 && job->frames.rows[above].routine != routine) {
            all_ns += frame_ns[each];
            through_ns += job->frames.rows[above].routine == caller ? frame_ns[each] : 0;
        }
    }
    return all_ns > 0 ? through_ns / all_ns : 1;
}

static double routine_ns(const mt_job *job, const double *frame_ns, int32_t frame)
{
    double ns = 0;
    for (size_t each = 0; each < job->frames.count; each++)
        ns +=
            job->frames.rows[each].routine == job->frames.rows[frame].routine ? frame_ns[each] : 0;
    return ns;
}

/* A helper that the program uses in several places says little. Its caller is the place if the loss
 * comes through that one, or if that does nothing else. */
static int32_t above_helpers(const survey *self, int32_t focus)
{
    const mt_job *job = self->job;
    double *busy_ns = calloc(job->frames.count, sizeof *busy_ns);
    self->context->short_of_memory |= !busy_ns;
    if (!busy_ns)
        return focus;
    MT_EACH (stack, &job->stacks)
        if (stack->frame >= 0 && MT_STATES_BUSY >> stack->state & 1)
            busy_ns[stack->frame] += (double)stack->duration_ns;
    for (size_t frame = job->frames.count; frame-- > 0;)
        if (job->frames.rows[frame].parent >= 0)
            busy_ns[job->frames.rows[frame].parent] += busy_ns[frame];
    int32_t place = focus;
    for (int32_t at = focus, caller; (caller = own_caller(job, at)) >= 0; at = caller) {
        if (sum_of(self, caller) == sum_of(self, at))
            continue;
        double lost = share_of_caller(job, self->frame_ns, at);
        if (lost < MUCH)
            break;
        double usual = share_of_caller(job, busy_ns, at);
        bool only_calls_it = routine_ns(job, busy_ns, at) * usual >
                             (1 - NOTABLE / 2) * routine_ns(job, busy_ns, caller);
        if (mt_frame_routine(job, caller)->is_named &&
            (only_calls_it ? usual < 1 - NOTABLE : lost >= NEARLY_ALL && usual < lost - NOTABLE))
            place = caller;
    }
    free(busy_ns);
    return place;
}

static mt_spot describe(survey *self, bool wants_entry)
{
    int32_t focus = find_focus(self);
    int32_t place = wants_entry ? find_distant_entry(self, focus) : focus;
    if (place == focus)
        place = above_helpers(self, focus);
    mt_spot spot = {place, mt_frame_routine(self->job, place)->name, with_callers(self, place)};
    if (place != focus)
        spot.place =
            mt_finding_print(self->context, "%s; within it, %s", spot.place, text_of(self, focus));
    const routine_sum *second = find_second(self, focus);
    if (second)
        spot.place = mt_finding_print(self->context, "%s; %s of it in %s", spot.place,
                                      mt_words_percent(second->self_ns / self->all_ns).text,
                                      text_of(self, heaviest_frame_of(self, second)));
    return spot;
}

mt_spot mt_spot_of(mt_finding_context *context, const mt_weighted_frames *frames, bool wants_entry)
{
    const mt_job *job = context->job;
    survey self = {context,
                   job,
                   calloc(job->routines.count + 1, sizeof(routine_sum)),
                   calloc(2 * job->frames.count + 1, sizeof(double)),
                   0,
                   0};
    context->short_of_memory |= !self.routines || !self.frame_ns;
    mt_spot spot = {MT_NO_FRAME, "", ""};
    if (self.routines && self.frame_ns) {
        add_up(&self, frames, self.frame_ns + job->frames.count);
        if (self.all_ns > 0)
            spot = describe(&self, wants_entry);
    }
    free(self.routines);
    free(self.frame_ns);
    return spot;
}

const char *mt_spot_of_site(mt_finding_context *context, int32_t site)
{
    const mt_job *job = context->job;
    mt_phrase call = mt_words_site(job, site);
    int32_t caller = site < 0 ? MT_NO_FRAME : mt_site_caller(job, site);
    char text[MT_PLACE_TEXT_SIZE];
    if (caller < 0 ||
        strcmp(mt_frame_routine(job, caller)->name, job->sites.rows[site].place.caller) == 0)
        return mt_finding_print(context, "%s", call.text);
    return mt_finding_print(context, "%s, for %s", call.text, mt_frame_text(job, caller, text));
}
