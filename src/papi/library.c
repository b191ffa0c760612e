/* The beginning and the end of the library. Components are probed only when they are first used. */
#include "components/process.h"
#include "core/user_events/file.h"
#include "papi/components.h"
#include "papi/level.h"
#include "papi/set_contents.h"
#include "papi/threads.h"
#include "papi/user_events.h"

int PAPI_library_init(int version)
{
    if (PAPI_VERSION_MAJOR(version) != PAPI_VERSION_MAJOR(PAPI_VERSION) ||
        PAPI_VERSION_MINOR(version) != PAPI_VERSION_MINOR(PAPI_VERSION))
        return mt_papi_refuse(PAPI_EINVAL,
                              "the program was compiled for PAPI %d.%d, and this library is %d.%d",
                              PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version),
                              PAPI_VERSION_MAJOR(PAPI_VERSION), PAPI_VERSION_MINOR(PAPI_VERSION));
    const char *user_events =
        PAPI_is_initialized() & PAPI_LOW_LEVEL_INITED ? NULL : mt_user_events_path();
    mt_papi_raise_level(PAPI_LOW_LEVEL_INITED);
    MT_PAPI_TRY(PAPI_register_thread());
    if (user_events && mt_papi_read_user_events(user_events) != MT_OK)
        mt_say("%s", mt_error_text());
    return (int)PAPI_VER_CURRENT;
}

int PAPI_unregister_thread(void)
{
    MT_PAPI_TRY(mt_papi_need_init());
    if (!mt_papi_thread_is_registered())
        return mt_papi_refuse(PAPI_EMISC, "this thread is not registered");
    mt_papi_sets_destroy_own();
    mt_papi_thread_forget();
    return PAPI_OK;
}

void PAPI_shutdown(void)
{
    mt_process_lock();
    mt_papi_sets_destroy();
    mt_papi_threads_reset();
    mt_papi_components_reset();
    mt_papi_clear_level();
    mt_process_unlock();
}
