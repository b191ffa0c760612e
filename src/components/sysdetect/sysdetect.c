/* It has no counters. Programs look for its name before they ask PAPI about the machine's devices.
 */
#include "components/component.h"

static mt_status probe(void)
{
    return MT_OK;
}

static const mt_counter *list(size_t index)
{
    (void)index;
    return NULL;
}

static mt_status find(const char *name, const mt_counter **counter)
{
    (void)name, (void)counter;
    return mt_fail(MT_ERR_NOT_FOUND, "sysdetect has no events");
}

const mt_component mt_sysdetect_component = {
    .name = "sysdetect",
    .description = "No events; stands for PAPI_enum_dev_type and PAPI_get_dev_attr",
    .is_local = true,
    .probe = probe,
    .list = list,
    .find = find,
};
