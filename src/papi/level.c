#include "papi/level.h"

#include <stdatomic.h>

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

void mt_papi_clear_level(void)
{
    level = PAPI_NOT_INITED;
}
