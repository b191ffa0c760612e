/* CPUs that are not at hand, played by a /sys that the test makes and by a stand-in for the system
 * call. A kind of core counts "instructions" as the page faults on one CPU: the kernel schedules
 * and times such an event just as it does one of a hybrid CPU's PMUs. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/syscall.h>

#include "papi/low/check.h"

enum { FIRST_KIND = 100, PAGES = 3000 };

static int kinds; /* that can count; a generic event that names none gets the first */
static int cpu_of_kind[2];

long syscall(long number, ...) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
    long arguments[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);

    struct perf_event_attr attr;
    const struct perf_event_attr *asked = (void *)arguments[0];
    if (number == SYS_perf_event_open && asked->type != PERF_TYPE_SOFTWARE) {
        int kind = asked->config >> 32 ? (int)(asked->config >> 32) - FIRST_KIND : 0;
        if (asked->type != PERF_TYPE_HARDWARE || kind >= kinds)
            return errno = ENOENT, -1;
        attr =
            (struct perf_event_attr){PERF_TYPE_SOFTWARE,          sizeof attr,
                                     PERF_COUNT_SW_PAGE_FAULTS,   .read_format = asked->read_format,
                                     .disabled = asked->disabled, .exclude_kernel = 1};
        arguments[0] = (long)&attr;
        arguments[2] = cpu_of_kind[kind];
    }
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                arguments[5]);
}

static void move_to(int kind)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(cpu_of_kind[kind], &cpus);
    EQUAL(sched_setaffinity(0, sizeof cpus, &cpus), 0);
}

static void become_hybrid(int counting_kinds)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    for (int cpu = 0, kind = 0; kind < 2; cpu++) {
        TRUE(cpu < CPU_SETSIZE);
        if (CPU_ISSET(cpu, &cpus))
            cpu_of_kind[kind++] = cpu;
    }
    kinds = counting_kinds;
    EQUAL(system("d=sys/bus/event_source/devices && mkdir -p $d/cpu_core $d/cpu_atom && cd $d && "
                 "echo 100 >cpu_core/type && echo 0 >cpu_core/cpus && "
                 "echo 101 >cpu_atom/type && echo 1 >cpu_atom/cpus"),
          0);
    setenv("MPITALLY_SYSROOT", ".", 1);
}

static double count_on_both_kinds(int set, long long *values)
{
    double share;
    move_to(0);
    OK(PAPI_start(set));
    touch(PAGES);
    move_to(1);
    touch(2 * PAGES);
    OK(PAPI_stop(set, values));
    OK(PAPI_mpitally_coverage(set, &share));
    return share;
}

static void hybrid_counts_on_both_kinds_of_core(void)
{
    become_hybrid(2);
    long long values[2];
    int set = SET_OF("PAPI_TOT_INS", "perf::PAGE-FAULTS");
    TRUE(count_on_both_kinds(set, values) == 1);
    FAULTS(values[0], 3 * PAGES);
    FAULTS(values[1], 3 * PAGES);
}

static void hybrid_says_what_share_one_kind_covered(void)
{
    become_hybrid(1);
    long long values[2];
    int set = SET_OF("PAPI_TOT_INS", "perf::PAGE-FAULTS"), state;
    double share = count_on_both_kinds(set, values);
    TRUE(share > 0 && share < 1);
    FAULTS((double)values[0] * share + 1, PAGES);
    FAULTS(values[1], 3 * PAGES);
    OK(PAPI_state(set, &state));
    EQUAL(state, PAPI_STOPPED | PAPI_MULTIPLEXING);
}

static void says_that_there_is_no_pmu(void)
{
    setenv("MPITALLY_SYSROOT", ".", 1);
    REFUSED(PAPI_query_event(PAPI_TOT_CYC), PAPI_ENOEVNT,
            "cannot count PAPI_TOT_CYC: this machine exposes no hardware PMU");
    EQUAL(PAPI_num_hwctrs(), 0);
    EQUAL(PAPI_get_component_info(0)->num_preset_events, 0);
}

RUN_CASES(CASE(hybrid_counts_on_both_kinds_of_core), CASE(hybrid_says_what_share_one_kind_covered),
          CASE(says_that_there_is_no_pmu))
