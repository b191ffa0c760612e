#include "papi/components.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "components/perf_event/perf_event.h"
#include "components/process.h"
#include "config.h"
#include "core/presets/table.h"
#include "papi/level.h"

/* PAPI's figure. Nothing but the limit on open files bounds a multiplexed set. */
enum { MULTIPLEXED_COUNTERS = 384 };
enum { CPU_COMPONENT = 0 };

/* Under mt_process_lock. */
static PAPI_component_info_t infos[MT_PAPI_MAX_COMPONENTS];
static mt_papi_scope scopes[MT_PAPI_MAX_COMPONENTS]; /* zero until the program sets one */

static atomic_bool is_disabled[MT_PAPI_MAX_COMPONENTS];

int PAPI_num_components(void)
{
    int count = 0;
    while (count < MT_PAPI_MAX_COMPONENTS && mt_components[count])
        count++;
    return count;
}

int mt_papi_need_component(int component)
{
    if (component < 0 || component >= PAPI_num_components())
        return mt_papi_refuse(PAPI_ENOCMP, "there is no component %d", component);
    return PAPI_OK;
}

int mt_papi_need_enabled(int component)
{
    MT_PAPI_TRY(mt_papi_need_component(component));
    if (is_disabled[component])
        return mt_papi_refuse(PAPI_ECMP_DISABLED, "the program has disabled the component %s",
                              mt_components[component]->name);
    return PAPI_OK;
}

int mt_papi_component_of(const mt_event *event)
{
    const mt_user_event *definition = mt_event_definition(event);
    const mt_counter *counter =
        definition ? definition->formula.counters[0] : mt_event_counter(event);
    int index = CPU_COMPONENT;
    while (counter && mt_components[index] != counter->component)
        index++;
    return index;
}

mt_papi_scope mt_papi_default_scope(int component)
{
    mt_process_lock();
    mt_papi_scope scope = scopes[component];
    mt_process_unlock();
    return scope.domain ? scope : (mt_papi_scope){PAPI_DOM_USER, PAPI_GRN_THR};
}

void mt_papi_set_default_scope(int component, mt_papi_scope scope)
{
    mt_process_lock();
    scopes[component] = scope;
    infos[component].default_domain = scope.domain;
    infos[component].default_granularity = scope.granularity;
    mt_process_unlock();
}

void mt_papi_components_reset(void)
{
    for (int i = 0; i < PAPI_num_components(); i++) {
        mt_papi_set_default_scope(i, (mt_papi_scope){PAPI_DOM_USER, PAPI_GRN_THR});
        infos[i].initialized = 0;
    }
}

mt_group_options mt_papi_group_options(mt_papi_scope scope)
{
    mt_group_options options = MT_GROUP_OPTIONS_OF(mt_process_thread_id());
    options.domain = (scope.domain & PAPI_DOM_USER ? MT_DOMAIN_USER : 0) |
                     (scope.domain & PAPI_DOM_KERNEL ? MT_DOMAIN_KERNEL : 0) |
                     (scope.domain & PAPI_DOM_SUPERVISOR ? MT_DOMAIN_HYPERVISOR : 0);
    options.is_programs_own = true;
    options.signal = MT_PAPI_SIGNAL;
    if (scope.granularity == PAPI_GRN_SYS) {
        options.thread_id = MT_EVERY_THREAD;
        options.cpu = sched_getcpu();
    }
    return options;
}

static void describe_cpu(PAPI_component_info_t *info)
{
    mt_perf_family family;
    for (size_t i = 0; i < PAPI_PMU_MAX - 1 && mt_perf_family_at(i, &family); i++)
        info->pmu_names[i] = (char *)family.name;
    for (size_t i = 0; i < MT_PAPI_PRESET_COUNT; i++)
        info->num_preset_events += mt_event_try(mt_event_preset(i)) == MT_OK;
    info->num_cntrs = mt_perf_counter_count();
    info->num_mpx_cntrs = MULTIPLEXED_COUNTERS;
    info->fast_counter_read = mt_perf_reads_in_user_space();
    info->hardware_intr = info->kernel_multiplex = info->cntr_umasks = 1;
    info->attach = info->cpu = info->inherit = 1;
    /* The right to trace would do, but programs also choose by this how they wait for the other. */
    info->attach_must_ptrace = 1;
}

static void describe_counters(int index, PAPI_component_info_t *info)
{
    const mt_component *component = mt_components[index];
    mt_status status = component->probe();
    if (status != MT_OK) {
        info->disabled = status == MT_ERR_PERMISSION ? PAPI_EPERM : PAPI_ENOSUPP;
        snprintf(info->disabled_reason, sizeof info->disabled_reason, "%s", mt_error_text());
        return;
    }
    while (component->list((size_t)info->num_native_events))
        info->num_native_events++;
    info->num_cntrs = info->num_mpx_cntrs = info->num_native_events;
    if (index == CPU_COMPONENT)
        describe_cpu(info);
}

static void describe(int index, PAPI_component_info_t *info)
{
    mt_papi_scope scope = mt_papi_default_scope(index);
    *info = (PAPI_component_info_t){
        .version = PACKAGE_VERSION,
        .initialized = PAPI_is_initialized() & PAPI_LOW_LEVEL_INITED,
        .CmpIdx = index,
        .default_domain = scope.domain,
        .available_domains = PAPI_DOM_USER | PAPI_DOM_KERNEL | PAPI_DOM_SUPERVISOR,
        .default_granularity = scope.granularity,
        .available_granularities = PAPI_GRN_THR | PAPI_GRN_SYS,
        .hardware_intr_sig = MT_PAPI_SIGNAL,
        .posix1b_timers = 1,
        .fast_real_timer = 1,
    };
    const mt_component *component = mt_components[index];
    snprintf(info->name, sizeof info->name, "%s", component->name);
    snprintf(info->short_name, sizeof info->short_name, "%s",
             index == CPU_COMPONENT ? "perf" : component->name);
    snprintf(info->description, sizeof info->description, "%s", component->description);
    struct utsname system;
    if (uname(&system) == 0)
        snprintf(info->kernel_version, sizeof info->kernel_version, "%.63s", system.release);

    if (is_disabled[index]) {
        info->disabled = PAPI_ECMP_DISABLED;
        snprintf(info->disabled_reason, sizeof info->disabled_reason, "disabled by the program");
    } else if (info->initialized) {
        describe_counters(index, info);
    }
}

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    if (mt_papi_need_component(component) != PAPI_OK)
        return NULL;
    mt_process_lock();
    if (!infos[component].initialized)
        describe(component, &infos[component]);
    mt_process_unlock();
    return &infos[component];
}

int PAPI_get_component_index(const char *name)
{
    MT_PAPI_NEED(name);
    for (int i = 0; i < PAPI_num_components(); i++)
        if (strcmp(name, mt_components[i]->name) == 0)
            return i;
    return mt_papi_refuse(PAPI_ENOCMP, "there is no component '%s'", name);
}

int PAPI_disable_component(int component)
{
    if (PAPI_is_initialized() & PAPI_LOW_LEVEL_INITED)
        return mt_papi_refuse(PAPI_ENOINIT, "disable components before PAPI_library_init");
    MT_PAPI_TRY(mt_papi_need_component(component));
    is_disabled[component] = true;
    return PAPI_OK;
}

int PAPI_disable_component_by_name(const char *name)
{
    int component = PAPI_get_component_index(name);
    return component < 0 ? component : PAPI_disable_component(component);
}
