/* A library's counters through PAPI: one that it registers late, a level that can be set, and a
 * count that overflows by the timer. */
#include <sde_lib.h>

#include "must.h"

static volatile long long steps = 100, level = 5, overflows;

static void note_overflow(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
    overflows++;
}

int main(void)
{
    int set = PAPI_NULL, code;
    long long values[2];
    PAPI_library_init(PAPI_VER_CURRENT);
    MUST(PAPI_create_eventset(&set));
    MUST(PAPI_add_named_event(set, "sde:::solver::steps"));
    papi_handle_t library = papi_sde_init("solver");
    papi_sde_register_counter(library, "steps", PAPI_SDE_RW | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                              (void *)&steps);
    papi_sde_register_counter(library, "level", PAPI_SDE_RW | PAPI_SDE_INSTANT, PAPI_SDE_long_long,
                              (void *)&level);
    MUST(PAPI_add_named_event(set, "sde:::solver::level"));
    MUST(PAPI_start(set));
    steps += 7;
    level = -3;
    MUST(PAPI_read(set, values));
    SHOW("steps", values[0]);
    SHOW("level", values[1]);
    MUST(PAPI_write(set, (long long[]){20, 9}));
    SHOW("level_in_library", level);
    steps++;
    MUST(PAPI_stop(set, values));
    SHOW("steps_after_write", values[0]);
    SHOW("level_after_write", values[1]);

    MUST(PAPI_event_name_to_code("sde:::solver::steps", &code));
    MUST(PAPI_overflow(set, code, 50, 0, note_overflow));
    MUST(PAPI_start(set));
    steps += 60;
    while (!overflows)
        continue;
    MUST(PAPI_stop(set, values));
    SHOW("overflows", overflows);
    return 0;
}
