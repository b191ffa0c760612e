#include "adapter/shim.h"

#include <string.h>

#include "base/array.h"
#include "runtime/call.h"
#include "runtime/calls/repeats.h"

/* Each of a pool's functions knows its row, by a number in octal. */
/* clang-format off */
#define EIGHT(each, high) \
    each(high##0) each(high##1) each(high##2) each(high##3) \
    each(high##4) each(high##5) each(high##6) each(high##7)
#define SIXTY_FOUR(each, high) \
    EIGHT(each, high##0) EIGHT(each, high##1) EIGHT(each, high##2) EIGHT(each, high##3) \
    EIGHT(each, high##4) EIGHT(each, high##5) EIGHT(each, high##6) EIGHT(each, high##7)
#define EACH_SHIM(each) \
    SIXTY_FOUR(each, 00) SIXTY_FOUR(each, 01) SIXTY_FOUR(each, 02) SIXTY_FOUR(each, 03) \
    SIXTY_FOUR(each, 04) SIXTY_FOUR(each, 05) SIXTY_FOUR(each, 06) SIXTY_FOUR(each, 07)
/* clang-format on */
#define EACH_CLOCK_SHIM(each) EIGHT(each, 0)

static mt_shim shims[512], clock_shims[8];

_Thread_local bool mt_shim_has_counted;

#define DEFINE_SHIM(row)                                                                           \
    static mt_argument shim_##row(MT_ARGUMENTS(mt_argument))                                       \
    {                                                                                              \
        return shims[row].body(MT_ARGUMENTS(), &shims[row], __builtin_return_address(0));          \
    }
#define NAME_SHIM(row) shim_##row,

EACH_SHIM(DEFINE_SHIM)

void *mt_shim_create(mt_shim shim)
{
    static mt_any_function *const functions[MT_COUNT(shims)] = {EACH_SHIM(NAME_SHIM)};
    static size_t used;
    if (used == MT_COUNT(shims))
        return NULL;
    shims[used] = shim;
    return functions[used++];
}

static mt_argument record(MT_ARGUMENTS(mt_argument), const mt_shim *shim, const void *address)
{
    mt_call *call = mt_call_shim_enter(shim->name, address, __builtin_dwarf_cfa());
    mt_argument result = ((mt_any_function *)shim->target)(MT_ARGUMENTS());
    mt_call_shim_leave(call);
    return result;
}

__attribute__((noinline)) static double record_clock(const mt_shim *shim, const void *address)
{
    const void *frame = __builtin_dwarf_cfa();
    bool is_counted = mt_shim_has_counted || mt_call_count_repeat(shim->name, address, frame);
    mt_call *call = is_counted ? NULL : mt_call_shim_enter(shim->name, address, frame);
    mt_shim_has_counted = is_counted;
    double result = ((double (*)(void))shim->target)();
    mt_shim_has_counted = false;
    mt_call_shim_leave(call);
    return result;
}

#define DEFINE_CLOCK_SHIM(row)                                                                     \
    static double clock_shim_##row(void)                                                           \
    {                                                                                              \
        return record_clock(&clock_shims[row], __builtin_return_address(0));                       \
    }
#define NAME_CLOCK_SHIM(row) clock_shim_##row,

EACH_CLOCK_SHIM(DEFINE_CLOCK_SHIM)

static void *create_clock_shim(mt_shim shim)
{
    static double (*const functions[MT_COUNT(clock_shims)])(void) = {
        EACH_CLOCK_SHIM(NAME_CLOCK_SHIM)};
    static size_t used;
    if (used == MT_COUNT(clock_shims))
        return NULL;
    clock_shims[used] = shim;
    return functions[used++];
}

bool mt_shim_returns_double(const char *name)
{
    return !strcmp(name, "MPI_Wtime") || !strcmp(name, "MPI_Wtick");
}

void *mt_shim_create_recording(const char *name, void *target)
{
    mt_shim shim = {.body = record, .name = name, .target = target};
    void *made = mt_shim_returns_double(name) ? create_clock_shim(shim) : mt_shim_create(shim);
    return made ? made : target;
}
