#include "papi/options.h"

#include <sched.h>
#include <sys/time.h>
#include <unistd.h>

#include "components/process.h"
#include "papi/level.h"
#include "papi/set.h"
#include "papi/user_events.h"

enum { SHORTEST_TIMER_NS = 100000 };

static atomic_int timer_ns = 1000000;
/* Only kept for the program to read back: the kernel decides when counters take turns. */
static atomic_int multiplex_ns = 1000000;

int mt_papi_timer_ns(void)
{
    return timer_ns;
}

static int set_domain(mt_papi_scope *scope, int domain)
{
    if (domain <= 0 || domain > PAPI_DOM_ALL)
        return mt_papi_refuse(PAPI_EINVAL, "%#x is no domain", (unsigned)domain);
    if (domain == PAPI_DOM_OTHER)
        return mt_papi_refuse(PAPI_ENOSUPP, "Linux counts nothing in PAPI_DOM_OTHER");
    scope->domain = domain;
    return PAPI_OK;
}

static int set_granularity(mt_papi_scope *scope, int granularity)
{
    if (granularity != PAPI_GRN_THR && granularity != PAPI_GRN_SYS)
        return mt_papi_refuse(PAPI_EINVAL, "the granularity must be PAPI_GRN_THR or PAPI_GRN_SYS; "
                                           "PAPI_INHERIT counts a whole process");
    scope->granularity = granularity;
    return PAPI_OK;
}

static int set_default(int (*change)(mt_papi_scope *, int), int value, int component)
{
    MT_PAPI_TRY(mt_papi_need_init());
    MT_PAPI_TRY(mt_papi_need_component(component));
    mt_papi_scope scope = mt_papi_default_scope(component);
    MT_PAPI_TRY(change(&scope, value));
    mt_papi_set_default_scope(component, scope);
    return PAPI_OK;
}

int PAPI_set_cmp_domain(int domain, int component)
{
    return set_default(set_domain, domain, component);
}

int PAPI_set_domain(int domain)
{
    return PAPI_set_cmp_domain(domain, 0);
}

int PAPI_set_cmp_granularity(int granularity, int component)
{
    return set_default(set_granularity, granularity, component);
}

int PAPI_set_granularity(int granularity)
{
    return PAPI_set_cmp_granularity(granularity, 0);
}

/* ---- Options of one set ---- */

static bool is_set_option(int option)
{
    return option == PAPI_DOMAIN || option == PAPI_GRANUL || option == PAPI_ATTACH ||
           option == PAPI_DETACH || option == PAPI_CPU_ATTACH || option == PAPI_INHERIT ||
           option == PAPI_MULTIPLEX;
}

static int handle_in(int option, const PAPI_option_t *value)
{
    if (option == PAPI_DOMAIN)
        return value->domain.eventset;
    if (option == PAPI_GRANUL)
        return value->granularity.eventset;
    return value->attach.eventset; /* the other structures begin with it too */
}

static int attach_thread(mt_papi_settings *settings, unsigned long thread)
{
    if (settings->attached_thread || settings->attached_cpu != MT_EVERY_CPU)
        return mt_papi_refuse(PAPI_EINVAL, "the event set is attached already");
    if (!thread || thread > INT_MAX || sched_getscheduler((pid_t)thread) < 0)
        return mt_papi_refuse(PAPI_EINVAL, "there is no thread %lu (the kernel's id is needed)",
                              thread);
    settings->attached_thread = (pid_t)thread;
    return PAPI_OK;
}

static int attach_cpu(mt_papi_settings *settings, unsigned cpu)
{
    if (settings->attached_thread || settings->inherit)
        return mt_papi_refuse(PAPI_EINVAL, "the event set follows a thread");
    if (cpu >= (unsigned long)sysconf(_SC_NPROCESSORS_CONF))
        return mt_papi_refuse(PAPI_EINVAL, "there is no CPU %u", cpu);
    settings->attached_cpu = (int)cpu;
    return PAPI_OK;
}

static int change_setting(mt_papi_settings *settings, int option, const PAPI_option_t *value)
{
    switch (option) {
    case PAPI_DOMAIN:
        return set_domain(&settings->scope, value->domain.domain);
    case PAPI_GRANUL:
        return set_granularity(&settings->scope, value->granularity.granularity);
    case PAPI_ATTACH:
        return attach_thread(settings, value->attach.tid);
    case PAPI_CPU_ATTACH:
        return attach_cpu(settings, value->cpu.cpu_num);
    case PAPI_DETACH:
        if (!settings->attached_thread)
            return mt_papi_refuse(PAPI_EINVAL, "the event set is not attached");
        settings->attached_thread = 0;
        return PAPI_OK;
    case PAPI_INHERIT:
        settings->inherit = value->inherit.inherit != PAPI_INHERIT_NONE;
        return PAPI_OK;
    default:
        if (settings->multiplex)
            return mt_papi_refuse(PAPI_EINVAL, "the event set is multiplexed already");
        settings->multiplex = true;
        return PAPI_OK;
    }
}

static int set_set_option(int option, const PAPI_option_t *value)
{
    MT_PAPI_BOUND_SET(set, handle_in(option, value));
    MT_PAPI_TRY(mt_papi_need_stopped(set));
    mt_papi_settings settings = set->settings;
    MT_PAPI_TRY(change_setting(&settings, option, value));
    return mt_papi_apply(set, settings);
}

/* The options that are on or off answer in the result. */
static int get_set_option(int option, PAPI_option_t *value)
{
    MT_PAPI_SET(set, handle_in(option, value));
    const mt_papi_settings *settings = &set->settings;
    switch (option) {
    case PAPI_DOMAIN:
        value->domain.domain = settings->scope.domain;
        return PAPI_OK;
    case PAPI_GRANUL:
        value->granularity.granularity = settings->scope.granularity;
        return PAPI_OK;
    case PAPI_ATTACH:
    case PAPI_DETACH:
        value->attach.tid = (unsigned long)settings->attached_thread;
        return (settings->attached_thread != 0) == (option == PAPI_ATTACH);
    case PAPI_CPU_ATTACH:
        value->cpu.cpu_num = (unsigned)settings->attached_cpu;
        return settings->attached_cpu != MT_EVERY_CPU;
    case PAPI_INHERIT:
        value->inherit.inherit = settings->inherit;
        return PAPI_OK;
    default:
        value->multiplex.ns = multiplex_ns;
        value->multiplex.flags = PAPI_MULTIPLEX_DEFAULT;
        return settings->multiplex;
    }
}

int PAPI_attach(int handle, unsigned long thread)
{
    return set_set_option(PAPI_ATTACH, &(PAPI_option_t){.attach = {handle, thread}});
}

int PAPI_detach(int handle)
{
    return set_set_option(PAPI_DETACH, &(PAPI_option_t){.attach = {handle, 0}});
}

int PAPI_multiplex_init(void)
{
    return PAPI_OK; /* the kernel multiplexes, and needs no preparation */
}

int PAPI_set_multiplex(int handle)
{
    return set_set_option(PAPI_MULTIPLEX, &(PAPI_option_t){.multiplex = {.eventset = handle}});
}

int PAPI_get_multiplex(int handle)
{
    return get_set_option(PAPI_MULTIPLEX, &(PAPI_option_t){.multiplex = {.eventset = handle}});
}

/* ---- The general calls ---- */

static int set_interval(atomic_int *interval, int *ns)
{
    if (*ns < 0)
        return mt_papi_refuse(PAPI_EINVAL, "an interval cannot be %d ns", *ns);
    *interval = *ns = *ns < SHORTEST_TIMER_NS ? SHORTEST_TIMER_NS : *ns;
    return PAPI_OK;
}

static int fail_option(int option)
{
    return mt_papi_refuse(PAPI_EINVAL, "%d is no option for this call", option);
}

int PAPI_set_opt(int option, PAPI_option_t *value)
{
    if (option != PAPI_DEBUG)
        MT_PAPI_TRY(mt_papi_need_init());
    MT_PAPI_NEED(value);
    switch (option) {
    case PAPI_DEBUG:
        return mt_papi_set_debug(value->debug);
    case PAPI_DEFDOM:
        return PAPI_set_cmp_domain(value->defdomain.domain, value->defdomain.def_cidx);
    case PAPI_DEFGRN:
        return PAPI_set_cmp_granularity(value->defgranularity.granularity,
                                        value->defgranularity.def_cidx);
    case PAPI_DEF_MPX_NS:
        return set_interval(&multiplex_ns, &value->multiplex.ns);
    case PAPI_DEF_ITIMER:
        return value->itimer.ns ? set_interval(&timer_ns, &value->itimer.ns) : PAPI_OK;
    case PAPI_DEF_ITIMER_NS:
        return set_interval(&timer_ns, &value->itimer.ns);
    case PAPI_DATA_ADDRESS:
    case PAPI_INSTR_ADDRESS:
        return mt_papi_refuse(PAPI_ENOSUPP, "perf_event cannot count within a range of addresses");
    case PAPI_USER_EVENTS_FILE:
        MT_PAPI_NEED(value->events_file);
        return mt_papi_result(mt_papi_read_user_events(value->events_file));
    default:
        return is_set_option(option) ? set_set_option(option, value) : fail_option(option);
    }
}

int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component)
{
    MT_PAPI_TRY(mt_papi_need_init());
    MT_PAPI_TRY(mt_papi_need_component(component));
    switch (option) {
    case PAPI_MAX_HWCTRS:
        return PAPI_get_component_info(component)->num_cntrs;
    case PAPI_MAX_MPX_CTRS:
        return PAPI_get_component_info(component)->num_mpx_cntrs;
    case PAPI_DEFDOM:
        return mt_papi_default_scope(component).domain;
    case PAPI_DEFGRN:
        return mt_papi_default_scope(component).granularity;
    case PAPI_COMPONENTINFO:
        MT_PAPI_NEED(value);
        value->cmp_info = (PAPI_component_info_t *)PAPI_get_component_info(component);
        return PAPI_OK;
    case PAPI_SHLIBINFO:
        MT_PAPI_NEED(value);
        value->shlib_info = (PAPI_shlib_info_t *)PAPI_get_shared_lib_info();
        return value->shlib_info ? PAPI_OK : PAPI_ESYS;
    default:
        return fail_option(option);
    }
}

static int get_structure(int option, PAPI_option_t *value)
{
    MT_PAPI_NEED(value);
    switch (option) {
    case PAPI_DEBUG:
        value->debug = mt_papi_debug();
        return PAPI_OK;
    case PAPI_DEF_MPX_NS:
        value->multiplex.ns = multiplex_ns;
        return PAPI_OK;
    case PAPI_DEF_ITIMER:
    case PAPI_DEF_ITIMER_NS:
        value->itimer = (PAPI_itimer_option_t){ITIMER_PROF, MT_PAPI_SIGNAL, timer_ns, 0};
        return PAPI_OK;
    case PAPI_PRELOAD:
        value->preload = (PAPI_preload_info_t){"LD_PRELOAD", ' ', "LD_LIBRARY_PATH", ':'};
        return PAPI_OK;
    case PAPI_HWINFO:
        value->hw_info = (PAPI_hw_info_t *)PAPI_get_hardware_info();
        return PAPI_OK;
    case PAPI_EXEINFO:
        value->exe_info = (PAPI_exe_info_t *)PAPI_get_executable_info();
        return PAPI_OK;
    default:
        return is_set_option(option) ? get_set_option(option, value)
                                     : PAPI_get_cmp_opt(option, value, 0);
    }
}

int PAPI_get_opt(int option, PAPI_option_t *value)
{
    if (option == PAPI_LIB_VERSION)
        return PAPI_VERSION;
    if (option != PAPI_DEBUG)
        MT_PAPI_TRY(mt_papi_need_init());
    switch (option) {
    case PAPI_CLOCKRATE:
        return PAPI_get_hardware_info()->cpu_max_mhz;
    case PAPI_MAX_CPUS:
        return PAPI_get_hardware_info()->ncpu;
    case PAPI_MAX_HWCTRS:
    case PAPI_MAX_MPX_CTRS:
    case PAPI_DEFDOM:
    case PAPI_DEFGRN:
        return PAPI_get_cmp_opt(option, value, 0);
    default:
        return get_structure(option, value);
    }
}

int PAPI_num_cmp_hwctrs(int component)
{
    return PAPI_get_cmp_opt(PAPI_MAX_HWCTRS, NULL, component);
}

int PAPI_num_hwctrs(void)
{
    return PAPI_num_cmp_hwctrs(0);
}
