#include "papi/set_contents.h"

#include <stdlib.h>

#include "components/process.h"
#include "papi/events.h"
#include "papi/overflow.h"

/* Makes the set empty and unbound around `core`; NULL frees its handle. */
static void renew(mt_papi_set *set, mt_event_set *core)
{
    mt_event_set *old = set->core;
    set->starter = 0;
    mt_papi_forget_watches(set);
    set->component = MT_PAPI_NO_COMPONENT;
    set->settings = (mt_papi_settings){mt_papi_default_scope(0), .attached_cpu = MT_EVERY_CPU};
    set->opener = mt_process_thread_id();
    if (!old || !core)
        set->creator = core ? mt_process_thread_id() : 0;
    set->core = core;
    mt_event_set_destroy(old);
}

static mt_status claim_handle(mt_event_set *core, int *handle)
{
    for (int i = 0; i < MT_PAPI_MAX_SETS; i++) {
        mt_papi_set *set = mt_papi_sets[i];
        if (set && set->core)
            continue;
        if (!set && !(set = calloc(1, sizeof *set)))
            return mt_fail_memory();
        *handle = set->handle = i;
        renew(set, core);
        mt_papi_sets[i] = set;
        return MT_OK;
    }
    return mt_fail(MT_ERR_NO_MEMORY, "there are %d event sets already", MT_PAPI_MAX_SETS);
}

int PAPI_create_eventset(int *handle)
{
    MT_PAPI_TRY(PAPI_register_thread());
    MT_PAPI_NEED(handle);
    if (*handle != PAPI_NULL)
        return mt_papi_refuse(PAPI_EINVAL, "the handle must be PAPI_NULL beforehand");
    mt_event_set *core;
    MT_PAPI_TRY(mt_papi_result(mt_event_set_create(&core)));
    mt_process_lock();
    mt_status status = claim_handle(core, handle);
    mt_process_unlock();
    if (status != MT_OK)
        mt_event_set_destroy(core);
    return mt_papi_result(status);
}

int PAPI_cleanup_eventset(int handle)
{
    MT_PAPI_SET(set, handle);
    MT_PAPI_TRY(mt_papi_need_stopped(set));
    mt_event_set *core;
    MT_PAPI_TRY(mt_papi_result(mt_event_set_create(&core)));
    renew(set, core);
    return PAPI_OK;
}

int PAPI_destroy_eventset(int *handle)
{
    MT_PAPI_NEED(handle);
    MT_PAPI_SET(set, *handle);
    MT_PAPI_TRY(mt_papi_need_stopped(set));
    if (mt_event_set_count(set->core))
        return mt_papi_refuse(PAPI_EINVAL, "the event set is not empty: PAPI_cleanup_eventset "
                                           "comes first");
    renew(set, NULL);
    *handle = PAPI_NULL;
    return PAPI_OK;
}

void mt_papi_sets_destroy(void)
{
    for (int i = 0; i < MT_PAPI_MAX_SETS && mt_papi_sets[i]; i++)
        renew(mt_papi_sets[i], NULL);
}

void mt_papi_sets_destroy_own(void)
{
    pid_t self = mt_process_thread_id();
    mt_papi_set *set;
    for (int i = 0; i < MT_PAPI_MAX_SETS && (set = mt_papi_sets[i]); i++)
        if (set->creator == self && set->opener == self)
            renew(set, NULL);
}

static int bind(mt_papi_set *set, int component)
{
    mt_papi_settings settings = set->settings;
    settings.scope = mt_papi_default_scope(component);
    MT_PAPI_TRY(mt_papi_apply(set, settings));
    set->component = component;
    return PAPI_OK;
}

int PAPI_assign_eventset_component(int handle, int component)
{
    MT_PAPI_SET(set, handle);
    MT_PAPI_TRY(mt_papi_need_enabled(component));
    if (set->component != MT_PAPI_NO_COMPONENT)
        return mt_papi_refuse(PAPI_EINVAL, "the event set has a component already");
    return bind(set, component);
}

int PAPI_get_eventset_component(int handle)
{
    MT_PAPI_BOUND_SET(set, handle);
    return set->component;
}

/* An argument that is no kind of code is invalid; one of a kind may just name no event. */
static int event_argument(int code, const mt_event **event)
{
    if (!(code & PAPI_UE_MASK))
        return mt_papi_refuse(PAPI_EINVAL, "%#x is not an event's code", (unsigned)code);
    return mt_papi_event(code, event);
}

int PAPI_add_event(int handle, int code)
{
    MT_PAPI_SET(set, handle);
    const mt_event *event = NULL;
    MT_PAPI_TRY(event_argument(code, &event));
    MT_PAPI_TRY(mt_papi_take(set));
    int component = mt_papi_component_of(event);
    MT_PAPI_TRY(mt_papi_need_enabled(component));
    bool is_first = set->component == MT_PAPI_NO_COMPONENT;
    if (is_first)
        MT_PAPI_TRY(bind(set, component));
    mt_status status = mt_event_set_add(set->core, event);
    if (status == MT_OK)
        return PAPI_OK;
    if (is_first)
        set->component = MT_PAPI_NO_COMPONENT;
    return mt_papi_refuse(mt_papi_translate(status), "cannot count %s: %s", mt_event_name(event),
                          mt_error_text());
}

int PAPI_remove_event(int handle, int code)
{
    MT_PAPI_SET(set, handle);
    const mt_event *event = NULL;
    MT_PAPI_TRY(event_argument(code, &event));
    MT_PAPI_TRY(mt_papi_take(set));
    MT_PAPI_TRY(mt_papi_result(mt_event_set_remove(set->core, event)));
    mt_papi_forget_watch(set, event);
    return PAPI_OK;
}

static int change_named(int (*change)(int, int), int handle, const char *name)
{
    int code = PAPI_NULL;
    MT_PAPI_TRY(PAPI_event_name_to_code(name, &code));
    return change(handle, code);
}

int PAPI_add_named_event(int handle, const char *name)
{
    return change_named(PAPI_add_event, handle, name);
}

int PAPI_remove_named_event(int handle, const char *name)
{
    return change_named(PAPI_remove_event, handle, name);
}

static int change_each(int (*change)(int, int), int handle, const int *codes, int count)
{
    MT_PAPI_NEED(codes);
    if (count <= 0)
        return mt_papi_refuse(PAPI_EINVAL, "the number of events is %d", count);
    for (int i = 0; i < count; i++) {
        int result = change(handle, codes[i]);
        if (result != PAPI_OK)
            return i ? i : result;
    }
    return PAPI_OK;
}

int PAPI_add_events(int handle, int *codes, int count)
{
    return change_each(PAPI_add_event, handle, codes, count);
}

int PAPI_remove_events(int handle, int *codes, int count)
{
    return change_each(PAPI_remove_event, handle, codes, count);
}

int PAPI_num_events(int handle)
{
    MT_PAPI_SET(set, handle);
    return (int)mt_event_set_count(set->core);
}

int PAPI_list_events(int handle, int *codes, int *count)
{
    MT_PAPI_NEED(count);
    if (*count < 0)
        return mt_papi_refuse(PAPI_EINVAL, "the room for events is %d", *count);
    if (*count > 0)
        MT_PAPI_NEED(codes);
    MT_PAPI_SET(set, handle);
    int size = (int)mt_event_set_count(set->core);
    for (int i = 0; i < size && i < *count; i++)
        MT_PAPI_TRY(mt_papi_code(mt_event_set_event(set->core, (size_t)i), &codes[i]));
    *count = size;
    return PAPI_OK;
}

int PAPI_state(int handle, int *state)
{
    MT_PAPI_NEED(state);
    MT_PAPI_SET(set, handle);
    *state = mt_event_set_is_running(set->core) ? PAPI_RUNNING : PAPI_STOPPED;
    /* The kernel also makes a plain set take turns, when other programs want its counters. */
    if (set->settings.multiplex || mt_event_set_was_scaled(set->core))
        *state |= PAPI_MULTIPLEXING;
    if (set->settings.attached_thread)
        *state |= PAPI_ATTACHED;
    if (set->settings.attached_cpu != MT_EVERY_CPU)
        *state |= PAPI_CPU_ATTACHED;
    for (size_t i = 0; i < set->sampling.watches.count; i++) {
        *state |= PAPI_OVERFLOWING;
        if (set->sampling.watches.rows[i].profile.ranges)
            *state |= PAPI_PROFILING;
    }
    return PAPI_OK;
}

int PAPI_mpitally_coverage(int handle, double *share)
{
    MT_PAPI_NEED(share);
    MT_PAPI_SET(set, handle);
    *share = mt_event_set_coverage(set->core);
    return PAPI_OK;
}
