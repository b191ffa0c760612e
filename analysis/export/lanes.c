#include "export/lanes.h"

#include "base/heap.h"
#include "export/walk.h"

typedef struct {
    uint64_t first_ns, last_ns; /* of its events; both 0 if it has none */
    int32_t thread, lane;
} life;

typedef struct {
    life *lives, *current;
} survey;

static mt_status begin_thread(void *context, int32_t thread)
{
    survey *self = context;
    self->current = &self->lives[thread];
    return MT_OK;
}

static mt_status note_time(survey *self, uint64_t time_ns)
{
    if (self->current->last_ns == 0)
        self->current->first_ns = time_ns;
    self->current->last_ns = time_ns;
    return MT_OK;
}

static mt_status note_edge(void *context, uint64_t time_ns, const mt_slice *slice)
{
    (void)slice;
    return note_time(context, time_ns);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is the sink's */
static mt_status note_sample(void *context, uint64_t time_ns, const mt_event_row *event,
                             int64_t value, uint64_t *memo)
{
    (void)event, (void)value, (void)memo;
    return note_time(context, time_ns);
}

static int by_lane_and_time(const void *first, const void *second)
{
    const life *a = first, *b = second;
    if (a->lane != b->lane)
        return MT_ORDER(a->lane, b->lane);
    if (a->first_ns != b->first_ns)
        return MT_ORDER(a->first_ns, b->first_ns);
    return a->last_ns != b->last_ns ? MT_ORDER(a->last_ns, b->last_ns)
                                    : MT_ORDER(a->thread, b->thread);
}

/* Each takes the lane that has been free for longest. A lane has the number of its first thread. */
static mt_status share_lanes(life *lives, size_t count)
{
    mt_heap ends = {0};
    bool has_room = true;
    qsort(lives, count, sizeof *lives, by_lane_and_time);
    for (life *each = lives; has_room && each < lives + count; each++) {
        bool is_free = ends.count > 0 && (uint64_t)ends.rows[0].key <= each->first_ns;
        each->lane = is_free ? (int32_t)ends.rows[0].tie : each->thread;
        if (is_free)
            mt_heap_pop(&ends);
        has_room = mt_heap_push(&ends, (mt_heap_entry){(int64_t)each->last_ns, each->lane, NULL});
    }
    free(ends.rows);
    qsort(lives, count, sizeof *lives, by_lane_and_time);
    return has_room ? MT_OK : mt_fail_memory();
}

static mt_status assign(const mt_export_rank *rank, life *lives, mt_lanes *lanes)
{
    static const mt_sink sink = {begin_thread, .enter = note_edge, .leave = note_edge,
                                 .sample = note_sample};
    size_t count = rank->profile.threads.count;
    for (int32_t thread = 0; (size_t)thread < count; thread++)
        lives[thread] = (life){.thread = thread, .lane = MIN(thread, MT_OWN_LANES)};
    if (count > MT_OWN_LANES) {
        MT_TRY(mt_export_walk(rank, NULL, &sink, &(survey){.lives = lives}));
        MT_TRY(share_lanes(lives + MT_OWN_LANES, count - MT_OWN_LANES));
    }
    for (size_t i = 0; i < count; i++) {
        lanes->order[i] = lives[i].thread;
        lanes->first[lives[i].thread] = lives[i].lane;
    }
    return MT_OK;
}

mt_status mt_lanes_assign(const mt_export_rank *rank, mt_lanes *lanes)
{
    size_t count = rank->profile.threads.count;
    life *lives = calloc(count + 1, sizeof *lives);
    lanes->order = calloc(2 * count + 1, sizeof *lanes->order);
    lanes->first = lanes->order ? lanes->order + count : NULL;
    mt_status status = lives && lanes->order ? assign(rank, lives, lanes) : mt_fail_memory();
    free(lives);
    return status;
}
