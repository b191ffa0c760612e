#include "papi/user_events.h"

#include <papi.h>

#include "core/user_events/file.h"

mt_status mt_papi_read_user_events(const char *path)
{
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    return mt_user_events_read(path, hardware ? hardware->cpu_max_mhz * 1e6 : 0, mt_say);
}
