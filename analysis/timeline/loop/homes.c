#include "timeline/loop/homes.h"

#include "base/hash_map.h"
#include "base/rows.h"
#include "timeline/engine/shuffle_reader.h"
#include "trace/rank_file.h"

enum { MOST_SAMPLES = 1 << 18 };
#define NEARLY_ALL 0.99 /* a loop's function holds all, but a sample may be misplaced */

static mt_status read_samples(mt_loop_stacks *stacks, mt_shuffle_reader *reader)
{
    for (const mt_thread_sample *sample; stacks->samples.count < MOST_SAMPLES &&
                                         (sample = mt_shuffle_next(reader, mt_thread_sample));)
        if (sample->state != MT_DOING_PREEMPTED)
            MT_TRY(MT_APPEND(&stacks->samples, sample->time_ns, sample->duration_ns, sample->frame,
                             .state = sample->state));
    return MT_OK;
}

static int compare_paths(const void *left, const void *right)
{
    const mt_site_path_row *a = left, *b = right;
    return a->duration_ns != b->duration_ns ? MT_ORDER(a->duration_ns, b->duration_ns)
                                            : MT_ORDER(a->frame, b->frame);
}

/* If the file cannot be read whole, the merge has said so, and the samples alone must do. */
static void read_site_frames(mt_loop_stacks *stacks, const char *path,
                             const mt_timeline_rank *given)
{
    mt_profile profile;
    for (size_t site = 0; site < stacks->site_count; site++)
        stacks->site_frames[site] = MT_NO_FRAME;
    if (!given->frame_count || mt_rank_load(path, &profile) != MT_OK)
        return;
    MT_SORT(&profile.site_paths, compare_paths);
    MT_EACH (row, &profile.site_paths)
        if ((size_t)row->site < stacks->site_count && (size_t)row->frame < given->frame_count)
            stacks->site_frames[row->site] = given->frames[row->frame];
    mt_profile_free(&profile);
}

mt_status mt_loop_stacks_open(mt_loop_stacks *stacks, const mt_ranks *ranks, int32_t rank,
                              const mt_frame_order *order, mt_shuffle *samples)
{
    stacks->order = order;
    stacks->site_count = ranks->given[rank].site_count;
    stacks->site_frames = calloc(stacks->site_count + 1, sizeof *stacks->site_frames);
    stacks->frames_ns = calloc(order->input->frame_count + 1, sizeof *stacks->frames_ns);
    if (!stacks->site_frames || !stacks->frames_ns)
        return mt_fail_memory();
    read_site_frames(stacks, ranks->paths[rank], &ranks->given[rank]);
    mt_shuffle_reader reader = mt_shuffle_reader_open(samples, rank);
    mt_status status = read_samples(stacks, &reader);
    mt_shuffle_reader_close(&reader);
    return status;
}

void mt_loop_stacks_close(mt_loop_stacks *stacks)
{
    free(stacks->samples.rows);
    free(stacks->site_frames);
    free(stacks->frames_ns);
}

/* One function as called from one place: the frames of all its lines. */
typedef struct {
    struct {
        int32_t parent, routine;
    } key;
    double ns, busiest_ns;
    int32_t busiest;
    bool holds_site;
} activation;
typedef MT_HASH_MAP(activation) activations;

/* Leaves the frames' times at zero. Stacks that were cut are no part of *all_ns. */
static mt_status sum_activations(mt_loop_stacks *stacks, int32_t site_frame, activations *sums,
                                 double *all_ns)
{
    const mt_timeline_input *input = stacks->order->input;
    for (int32_t frame = (int32_t)input->frame_count; frame-- > 0;) {
        double ns = stacks->frames_ns[frame];
        bool holds_site =
            site_frame != MT_NO_FRAME && mt_frame_holds(stacks->order, frame, site_frame);
        if (ns == 0 && !holds_site)
            continue;
        int32_t parent = input->frame_parents[frame];
        activation *sum = mt_hash_at(sums, {parent, input->frame_routines[frame]});
        if (!sum)
            return mt_fail_memory();
        stacks->frames_ns[frame] = 0;
        sum->ns += ns;
        sum->holds_site |= holds_site || site_frame == MT_NO_FRAME;
        if (ns >= sum->busiest_ns) {
            sum->busiest_ns = ns;
            sum->busiest = frame;
        }
        if (parent != MT_NO_FRAME)
            stacks->frames_ns[parent] += ns;
        else
            *all_ns = MAX(*all_ns, sum->ns);
    }
    return MT_OK;
}

mt_status mt_loop_stacks_find_home(mt_loop_stacks *stacks, int32_t site, int32_t *home)
{
    activations sums = {0};
    double all_ns = 0;
    mt_status status =
        sum_activations(stacks, site < 0 ? MT_NO_FRAME : stacks->site_frames[site], &sums, &all_ns);
    *home = MT_NO_FRAME;
    MT_HASH_EACH (sum, &sums)
        if (sum->holds_site && all_ns > 0 && sum->ns >= NEARLY_ALL * all_ns &&
            mt_frame_place(stacks->order, sum->busiest) > mt_frame_place(stacks->order, *home))
            *home = sum->busiest;
    mt_hash_free(&sums);
    return status;
}

static int32_t root_routine(const mt_timeline_input *input, int32_t frame)
{
    while (input->frame_parents[frame] != MT_NO_FRAME)
        frame = input->frame_parents[frame];
    return input->frame_routines[frame];
}

bool mt_is_outside_home(const mt_timeline_input *input, int32_t home, int32_t frame)
{
    if (home == MT_NO_FRAME || frame == MT_NO_FRAME)
        return false;
    for (int32_t at = frame; at != MT_NO_FRAME; at = input->frame_parents[at])
        if (input->frame_routines[at] == input->frame_routines[home])
            return false;
    return root_routine(input, frame) == root_routine(input, home);
}
