/* user_events FILE: describes the file's events, and counts the first over 500 page faults. */
#include "must.h"

int main(int argc, char **argv)
{
    int set = PAPI_NULL, code = PAPI_UE_MASK;
    long long value;
    PAPI_event_info_t info;
    PAPI_library_init(PAPI_VER_CURRENT);
    SHOW("missing_file",
         PAPI_set_opt(PAPI_USER_EVENTS_FILE, &(PAPI_option_t){.events_file = "/no/such/file"}));
    MUST(PAPI_set_opt(PAPI_USER_EVENTS_FILE, &(PAPI_option_t){.events_file = argv[argc - 1]}));
    for (int way = PAPI_ENUM_FIRST; PAPI_enum_event(&code, way) == PAPI_OK;
         way = PAPI_ENUM_EVENTS) {
        MUST(PAPI_get_event_info(code, &info));
        printf("%x %s/%s/%s/%s/%u\n", info.event_code, info.symbol, info.short_descr,
               info.long_descr, info.postfix, info.count);
    }
    MUST(PAPI_create_eventset(&set));
    MUST(PAPI_add_event(set, PAPI_UE_MASK));
    MUST(PAPI_start(set));
    touch_pages(500);
    MUST(PAPI_stop(set, &value));
    SHOW("value", value);
    return 0;
}
