#include "runtime/threads/visits.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/hash_map.h"
#include "runtime/spool/define.h"
#include "runtime/spool/file.h"
#include "runtime/spool/stream.h"
#include "runtime/state.h"
#include "runtime/threads/region_names.h"

typedef struct {
    const mt_region *region;
    mt_open_visit times; /* its start is 0 until its clock runs */
    int64_t counts[MT_MAX_THREAD_EVENTS];
} visit;

typedef struct {
    const char *key;
    const mt_region *region;
} known_name;

typedef struct mt_open_visits {
    MT_ARRAY(visit) open;
    size_t too_deep;               /* begun past MT_MAX_OPEN_VISITS, and not yet ended */
    MT_HASH_MAP(known_name) names; /* so that threads need not meet at the rank's table */
} mt_open_visits;

static const mt_region *region_named(mt_thread *thread, const char *name)
{
    if (!thread->visits && !(thread->visits = calloc(1, sizeof *thread->visits)))
        return NULL;
    known_name *known = mt_hash_find(&thread->visits->names, name);
    if (known)
        return known->region;
    const mt_region *region = mt_region_named(name);
    if (region && (known = mt_hash_at(&thread->visits->names, region->name)))
        known->region = region;
    return region;
}

/* Brings the slot up to date from that depth on. */
static void show_from(mt_thread *thread, size_t depth)
{
    const mt_open_visits *own = thread->visits;
    if (!thread->call)
        return;
    mt_slot *slot = thread->call->slot;
    mt_checked_set(&slot->open_count, depth);
    atomic_signal_fence(memory_order_seq_cst);
    for (; depth < own->open.count && own->open.rows[depth].times.start; depth++)
        slot->open[depth] = own->open.rows[depth].times;
    mt_checked_set(&slot->open_count, depth);
}

static void start_clock(mt_thread *thread, visit *opened)
{
    const mt_reading *totals;
    mt_regions_define();
    for (size_t i = mt_thread_counts(thread, &totals); i-- > 0;)
        opened->counts[i] = totals[i].value;
    uint64_t now = mt_now();
    opened->times =
        (mt_open_visit){now, mt_thread_mpi_ticks(thread), mt_paused_ticks(mt_pauses, now),
                        (uint64_t)opened->region->id, 0};
    opened->times.sum = mt_open_visit_sum(&opened->times);
}

void mt_visit_begin(mt_thread *thread, const char *name)
{
    const mt_region *region = region_named(thread, name);
    if (!region)
        return;
    mt_open_visits *own = thread->visits;
    visit *opened = own->open.count < MT_MAX_OPEN_VISITS ? mt_array_push(&own->open) : NULL;
    if (!opened) {
        own->too_deep++;
        mt_warn("regions nested more than %d deep are not recorded", MT_MAX_OPEN_VISITS);
        return;
    }
    opened->region = region;
    if (!thread->call)
        return;
    start_clock(thread, opened);
    show_from(thread, own->open.count - 1);
}

bool mt_visits_are_open(const mt_thread *thread)
{
    return thread->visits && thread->visits->open.count;
}

void mt_visits_start(mt_thread *thread)
{
    if (!mt_visits_are_open(thread))
        return;
    for (size_t depth = 0; depth < thread->visits->open.count; depth++)
        start_clock(thread, &thread->visits->open.rows[depth]);
    show_from(thread, 0);
}

/* Takes the visit out of the slot just before its record goes in, so that it never counts twice. */
static void leave(mt_call *call, mt_thread *thread, size_t depth)
{
    mt_open_visits *own = thread->visits;
    visit *open = own->open.rows, *left = &open[depth];
    uint64_t now = mt_now();
    mt_open_visit times = left->times;
    bool recursive = false;
    for (size_t i = 0; i < depth; i++)
        recursive |= open[i].region == left->region;
    const mt_reading *totals;
    mt_reading counts[MT_MAX_THREAD_EVENTS];
    size_t count = times.start ? mt_thread_counts(thread, &totals) : 0;
    for (size_t i = 0; i < count; i++)
        counts[i] =
            (mt_reading){.event = totals[i].event, .value = totals[i].value - left->counts[i]};
    memmove(left, left + 1, (--own->open.count - depth) * sizeof *left);
    show_from(thread, depth);

    if (!times.start)
        return;
    uint64_t wall_end = mt_checked_get(&mt_header->end);
    now = wall_end ? wall_end : now;
    times.start = MAX(times.start, mt_checked_get(&mt_header->start));
    uint64_t paused_ticks = mt_paused_ticks(mt_pauses, now) - times.paused_ticks;
    if (times.start + paused_ticks >= now)
        return;
    mt_record_head head = {MT_RECORD_VISIT, recursive, 0, thread->id, (int64_t)times.start};
    mt_record_span span = {(int32_t)times.region, (int32_t)depth, now - times.start - paused_ticks,
                           mt_thread_mpi_ticks(thread) - times.mpi_ticks};
    mt_stream_append(call, head, &span, counts, count);
}

void mt_visit_end(mt_thread *thread, const char *name)
{
    const mt_region *region = region_named(thread, name);
    mt_open_visits *own = thread->visits;
    if (!region)
        return;
    if (own->too_deep) {
        own->too_deep--;
        return;
    }
    for (size_t depth = own->open.count; depth-- > 0;) {
        if (own->open.rows[depth].region == region) {
            leave(thread->call, thread, depth);
            return;
        }
    }
    if (thread->call)
        mt_warn("region '%s' was ended on a thread that had not begun it", name);
}

void mt_visits_end_all(mt_call *call, mt_thread *thread)
{
    while (mt_visits_are_open(thread))
        leave(call, thread, thread->visits->open.count - 1);
}

void mt_visits_free(mt_thread *thread)
{
    if (thread->visits) {
        free(thread->visits->open.rows);
        mt_hash_free(&thread->visits->names);
    }
    free(thread->visits);
}
