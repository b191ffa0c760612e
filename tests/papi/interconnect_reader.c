/* interconnect_reader EVENT...: prints each event's count over all stages of a stand-in machine, or
 * the error of adding it. With STEP set, it runs that command in place of the stages. With
 * UNREAD set, it reads only at the end, and stays in each stage until that file has been read. */
#include <papi.h>

#include "support/stages.h"

enum { MAX_EVENTS = 128 };

int main(int argc, char **argv)
{
    int set = PAPI_NULL, added[MAX_EVENTS], count = 0, error = PAPI_OK;
    long long values[MAX_EVENTS] = {0};
    watch_children();
    if (argc > MAX_EVENTS || PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_create_eventset(&set) != PAPI_OK)
        return 2;
    for (int i = 1; i < argc; i++) {
        if (PAPI_add_named_event(set, argv[i]) == PAPI_OK)
            added[count++] = i;
        else
            printf("%s refused\n", argv[i]);
    }
    if (count)
        error = PAPI_start(set);
    for (int stage = 1; count && !error && stage_exists(stage); stage++) {
        if (getenv("UNREAD")) {
            enter_stage_until_read(stage, getenv("UNREAD"));
            continue;
        }
        enter_stage(stage);
        error = PAPI_read(set, values);
    }
    if (saw_a_child())
        return 3;
    const char *step = getenv("STEP");
    if (step && system(step) != 0)
        return 4;
    if (count && !error)
        error = PAPI_stop(set, values);
    for (int i = 0; i < count; i++) {
        if (error)
            printf("%s failed\n", argv[added[i]]);
        else
            printf("%s %lld\n", argv[added[i]], values[i]);
    }
    return 0;
}
