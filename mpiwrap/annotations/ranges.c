#include "annotations/ranges.h"

#include <mpitally.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A plug-in may have brought libmpitally.so for itself alone. */
#pragma weak mpitally_region_begin
#pragma weak mpitally_region_end

enum { MOST_OPEN = 128, MOST_STARTED = 1024 };

typedef struct {
    const void *owner; /* NULL if it was started */
    uint64_t id;
    char *name;
} range;

static _Thread_local struct {
    range open[MOST_OPEN];
    size_t count, too_deep;
} own;

/* At its remainder, the id of each started range that has not ended. */
static _Atomic uint64_t started[MOST_STARTED], last_id;

static void begin(const void *owner, uint64_t id, const char *name)
{
    range *added = &own.open[own.count++];
    *added = (range){owner, id, name && mpitally_region_begin ? strdup(name) : NULL};
    if (added->name)
        mpitally_region_begin(added->name);
}

static void end(size_t index)
{
    char *name = own.open[index].name;
    memmove(&own.open[index], &own.open[index + 1], (--own.count - index) * sizeof *own.open);
    if (name)
        mpitally_region_end(name);
    free(name);
}

static void end_finished(void)
{
    for (size_t i = own.count; i-- > 0;)
        if (!own.open[i].owner && started[own.open[i].id % MOST_STARTED] != own.open[i].id)
            end(i);
}

static int depth_of(const void *owner)
{
    int depth = (int)own.too_deep;
    for (size_t i = 0; i < own.count; i++)
        depth += own.open[i].owner == owner;
    return depth;
}

int mt_range_push(const void *owner, const char *name)
{
    end_finished();
    int depth = depth_of(owner);
    if (own.count < MOST_OPEN && !own.too_deep)
        begin(owner, 0, name);
    else
        own.too_deep++;
    return depth;
}

int mt_range_pop(const void *owner)
{
    end_finished();
    size_t past = own.count;
    while (past > 0 && own.open[past - 1].owner != owner)
        past--;
    if (own.too_deep)
        own.too_deep--;
    else if (past > 0)
        end(past - 1);
    else
        return -1;
    return depth_of(owner);
}

uint64_t mt_range_start(const char *name)
{
    end_finished();
    for (int try = 0; try < MOST_STARTED && own.count < MOST_OPEN; try++) {
        uint64_t id = ++last_id;
        if (atomic_compare_exchange_strong(&started[id % MOST_STARTED], &(uint64_t){0}, id)) {
            begin(NULL, id, name);
            return id;
        }
    }
    return ++last_id;
}

void mt_range_end(uint64_t id)
{
    atomic_compare_exchange_strong(&started[id % MOST_STARTED], &(uint64_t){id}, 0);
    end_finished();
}
