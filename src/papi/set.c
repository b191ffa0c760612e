#include "papi/set.h"

#include "components/process.h"

_Atomic(mt_papi_set *) mt_papi_sets[MT_PAPI_MAX_SETS];

int mt_papi_fail_handle(int handle)
{
    return mt_papi_refuse(PAPI_ENOEVST, "no event set has the handle %d", handle);
}

int mt_papi_fail_unbound(void)
{
    return mt_papi_refuse(PAPI_ENOCMP, "the event set has no component yet: add an event, or call "
                                       "PAPI_assign_eventset_component");
}

int mt_papi_need_stopped(const mt_papi_set *set)
{
    return mt_event_set_is_running(set->core) ? mt_papi_fail(PAPI_EISRUN) : PAPI_OK;
}

int mt_papi_take(mt_papi_set *set)
{
    MT_PAPI_TRY(mt_papi_need_stopped(set));
    return set->opener == mt_process_thread_id() ? PAPI_OK : mt_papi_apply(set, set->settings);
}

int mt_papi_apply(mt_papi_set *set, mt_papi_settings settings)
{
    mt_group_options options = mt_papi_group_options(settings.scope);
    if (settings.attached_thread)
        options.thread_id = settings.attached_thread;
    if (settings.attached_cpu != MT_EVERY_CPU)
        options.cpu = settings.attached_cpu;
    else if (settings.attached_thread)
        options.cpu = MT_EVERY_CPU;
    options.inherit = settings.inherit;
    options.multiplex = settings.multiplex;
    MT_PAPI_TRY(mt_papi_result(mt_event_set_configure(set->core, &options)));
    set->settings = settings;
    set->opener = mt_process_thread_id();
    return PAPI_OK;
}
