#include "timeline/culprits/lone.h"

#include "base/rows.h"
#include "timeline/engine/shuffle_reader.h"
#include "timeline/ranks/sample.h"

enum { LEAST_NS = 30000000 }; /* less may be missed on other ranks by chance */
#define MOST_SHARE 0.01       /* of its longest time that the mean other rank spends in it */

/* With all that it calls. */
typedef struct {
    double all_ns, most_ns;
    double own_ns; /* of the rank at hand */
    int32_t rank;  /* that one, plus 1 */
    size_t visit;  /* so that recursion counts once */
} routine_time;

typedef struct {
    const mt_timeline_input *input;
    MT_ARRAY(routine_time) routines;
    double *frames_ns;
    MT_ARRAY(int32_t) frames; /* in which the rank at hand has time */
    size_t visit;
} census;

static mt_status add_stack(census *all, int32_t rank, int32_t frame, double ns)
{
    for (all->visit++; frame != MT_NO_FRAME; frame = all->input->frame_parents[frame]) {
        size_t routine = (size_t)all->input->frame_routines[frame];
        routine_time *time = routine < all->routines.count ? &all->routines.rows[routine]
                                                           : mt_array_at(&all->routines, routine);
        if (!time)
            return mt_fail_memory();
        if (time->visit == all->visit)
            continue;
        double own_ns = ns + (time->rank == rank + 1 ? time->own_ns : 0);
        *time = (routine_time){time->all_ns + ns, MAX(time->most_ns, own_ns), own_ns, rank + 1,
                               all->visit};
    }
    return MT_OK;
}

static mt_status add_rank(census *all, int32_t rank, mt_shuffle_reader *samples)
{
    all->frames.count = 0;
    for (const mt_thread_sample *sample; (sample = mt_shuffle_next(samples, mt_thread_sample));) {
        if (sample->frame == MT_NO_FRAME || sample->is_in_call)
            continue;
        if (all->frames_ns[sample->frame] == 0)
            MT_TRY(MT_APPEND(&all->frames, sample->frame));
        all->frames_ns[sample->frame] += (double)sample->duration_ns;
    }
    MT_EACH (frame, &all->frames) {
        MT_TRY(add_stack(all, rank, *frame, all->frames_ns[*frame]));
        all->frames_ns[*frame] = 0;
    }
    return MT_OK;
}

static bool is_alone(const census *all, int32_t frame, int32_t other_ranks)
{
    for (; frame != MT_NO_FRAME; frame = all->input->frame_parents[frame]) {
        size_t routine = (size_t)all->input->frame_routines[frame];
        const routine_time *time =
            routine < all->routines.count ? &all->routines.rows[routine] : NULL;
        if (time && time->most_ns >= LEAST_NS &&
            time->all_ns - time->most_ns < MOST_SHARE * other_ranks * time->most_ns)
            return true;
    }
    return false;
}

mt_status mt_mark_lone_culprits(const mt_ranks *ranks, mt_shuffle *samples, mt_timeline *result)
{
    census all = {ranks->input, .frames_ns = calloc(ranks->input->frame_count + 1, sizeof(double))};
    mt_status status = all.frames_ns ? MT_OK : mt_fail_memory();
    int32_t sampled_ranks = 0;
    for (int32_t rank = 0; status == MT_OK && rank < ranks->count; rank++) {
        mt_shuffle_reader reader = mt_shuffle_reader_open(samples, rank);
        status = add_rank(&all, rank, &reader);
        mt_shuffle_reader_close(&reader);
        sampled_ranks += ranks->facts[rank].has_samples;
    }
    MT_EACH (culprit, &result->culprits)
        culprit->is_alone = is_alone(&all, culprit->frame, sampled_ranks - 1);
    free(all.routines.rows);
    free(all.frames_ns);
    free(all.frames.rows);
    return status;
}
