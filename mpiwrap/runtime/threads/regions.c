#include "runtime/threads/regions.h"

#include <stdlib.h>
#include <string.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

#include "runtime/counters/counters.h"
#include "runtime/section.h"
#include "runtime/spool/define.h"
#include "runtime/spool/file.h"
#include "runtime/spool/readings.h"
#include "runtime/state.h"
#include "runtime/threads/pause.h"

enum { LONGEST_NAME = 255, DEEPEST = 256 };

typedef struct {
    UT_hash_handle hh;
    int32_t id;
    atomic_bool defined;
    char name[];
} region;

/* One that began before the wall time has zeros. */
typedef struct {
    region *region;
    uint64_t start, mpi_ticks, paused_ticks;
    int64_t counts[MT_MAX_THREAD_EVENTS];
} visit;

typedef struct mt_regions {
    MT_ARRAY(visit) open;
    size_t too_deep; /* begun past DEEPEST, and not yet ended */
} mt_regions;

static pthread_mutex_t names_lock = PTHREAD_MUTEX_INITIALIZER;
static region *regions;

static region *find_region(const char *name)
{
    size_t length = strnlen(name, LONGEST_NAME);
    region *found;
    pthread_mutex_lock(&names_lock);
    HASH_FIND(hh, regions, name, length, found);
    if (!found && HASH_COUNT(regions) < MT_MAX_REGIONS &&
        (found = calloc(1, sizeof *found + length + 1))) {
        found->id = (int32_t)HASH_COUNT(regions);
        memcpy(found->name, name, length);
        HASH_ADD_KEYPTR(hh, regions, found->name, length, found);
    }
    pthread_mutex_unlock(&names_lock);
    if (!found)
        mt_warn("regions after the first %d names are not recorded", MT_MAX_REGIONS);
    return found;
}

/* All at once and in order, since the reader takes a gap among the ids for damage. */
static void define_regions(void)
{
    pthread_mutex_lock(&names_lock);
    for (region *each = regions; each; each = each->hh.next) {
        if (!each->defined)
            mt_define(MT_CHUNK_REGION, &(mt_definition){.id = (uint32_t)each->id},
                      (const char *[]){each->name, NULL});
        each->defined = true;
    }
    pthread_mutex_unlock(&names_lock);
}

/* `call` is NULL outside the wall time, as in the actions below. */
static void begin(mt_call *call, mt_thread *thread, void *entered)
{
    if (!thread->regions && !(thread->regions = calloc(1, sizeof *thread->regions)))
        return;
    mt_regions *own = thread->regions;
    visit *opened = own->open.count < DEEPEST ? mt_array_push(&own->open) : NULL;
    if (!opened) {
        own->too_deep++;
        mt_warn("regions nested more than %d deep are not recorded", DEEPEST);
        return;
    }
    opened->region = entered;
    if (!call)
        return;
    const mt_reading *totals;
    for (size_t i = mt_counters_update(thread, &totals); i-- > 0;)
        opened->counts[i] = totals[i].value;
    opened->start = mt_now();
    opened->mpi_ticks = mt_thread_mpi_ticks(thread);
    opened->paused_ticks = mt_pause_ticks(opened->start);
}

static void record_visit(mt_call *call, mt_thread *thread, size_t depth)
{
    const visit *open = thread->regions->open.rows, *left = &open[depth];
    uint64_t wall_end = __atomic_load_n(&mt_header->end, __ATOMIC_RELAXED);
    uint64_t now = wall_end ? wall_end : mt_now(),
             start = left->start ? left->start : mt_header->start;
    uint64_t paused_ticks = mt_pause_ticks(now) - left->paused_ticks;
    if (!start || start + paused_ticks >= now)
        return;
    bool recursive = false;
    for (size_t i = 0; i < depth; i++)
        recursive |= open[i].region == left->region;
    const mt_reading *totals;
    mt_reading counts[MT_MAX_THREAD_EVENTS];
    size_t count = mt_counters_update(thread, &totals);
    for (size_t i = 0; i < count; i++)
        counts[i] =
            (mt_reading){.event = totals[i].event, .value = totals[i].value - left->counts[i]};
    if (!left->region->defined)
        define_regions();
    mt_record_head head = {MT_RECORD_VISIT, recursive, (uint16_t)count, thread->id, (int64_t)start};
    mt_record_span span = {left->region->id, (int32_t)depth, now - start - paused_ticks,
                           mt_thread_mpi_ticks(thread) - left->mpi_ticks};
    mt_record_readings(call, head, &span, counts);
}

static void end(mt_call *call, mt_thread *thread, void *left)
{
    mt_regions *own = thread->regions;
    if (own && own->too_deep) {
        own->too_deep--;
        return;
    }
    for (size_t depth = own ? own->open.count : 0; depth-- > 0;) {
        visit *open = &own->open.rows[depth];
        if (open->region != left)
            continue;
        if (call)
            record_visit(call, thread, depth);
        memmove(open, open + 1, (--own->open.count - depth) * sizeof *open);
        return;
    }
    if (call)
        mt_warn("region '%s' was ended on a thread that had not begun it", ((region *)left)->name);
}

static void act_on_region(const char *name, mt_thread_action *act)
{
    if (!name || mt_state >= MT_STATE_ENDING || mt_section_is_open())
        return;
    mt_section_enter();
    mt_thread *thread = mt_thread_own();
    region *named = thread ? find_region(name) : NULL;
    if (named && !mt_thread_with_own(act, named)) {
        pthread_mutex_lock(&thread->lock);
        act(NULL, thread, named);
        pthread_mutex_unlock(&thread->lock);
    }
    mt_section_leave(mt_own_call && !mt_own_call->frame ? mt_own_call : NULL);
}

void mt_region_begin(const char *name)
{
    act_on_region(name, begin);
}

void mt_region_end(const char *name)
{
    act_on_region(name, end);
}

void mt_regions_end_all(mt_call *call, mt_thread *thread)
{
    for (mt_regions *own = thread->regions; own && own->open.count; own->open.count--)
        record_visit(call, thread, own->open.count - 1);
}

void mt_regions_free(mt_thread *thread)
{
    if (thread->regions)
        free(thread->regions->open.rows);
    free(thread->regions);
}
