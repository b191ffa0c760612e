/* The beginning and the end of the library. Components are probed only when they are first used. */
#include "core/process.h"
#include "papi/set.h"

static atomic_int level = PAPI_NOT_INITED;

int PAPI_is_initialized(void)
{
    return level;
}

void mt_papi_raise_level(int bit)
{
    atomic_fetch_or(&level, bit);
}

int mt_papi_need_init(void)
{
    return level & PAPI_LOW_LEVEL_INITED ? PAPI_OK : mt_papi_fail(PAPI_ENOINIT);
}

int PAPI_library_init(int version)
{
    if (PAPI_VERSION_MAJOR(version) != PAPI_VERSION_MAJOR(PAPI_VERSION) ||
        PAPI_VERSION_MINOR(version) != PAPI_VERSION_MINOR(PAPI_VERSION))
        return mt_papi_refuse(PAPI_EINVAL,
                              "the program was compiled for PAPI %d.%d, and this library is %d.%d",
                              PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version),
                              PAPI_VERSION_MAJOR(PAPI_VERSION), PAPI_VERSION_MINOR(PAPI_VERSION));
    mt_papi_raise_level(PAPI_LOW_LEVEL_INITED);
    MT_PAPI_TRY(PAPI_register_thread());
    return (int)PAPI_VER_CURRENT;
}

void PAPI_shutdown(void)
{
    mt_process_lock();
    mt_papi_sets_destroy();
    mt_papi_threads_reset();
    mt_papi_components_reset();
    level = PAPI_NOT_INITED;
    mt_process_unlock();
}
