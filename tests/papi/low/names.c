/* Events by name and by enumeration, and refusals that say why. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "papi/low/check.h"

static void expect_spelling(const char *typed, const char *documented)
{
    char name[PAPI_MAX_STR_LEN];
    OK(PAPI_event_code_to_name(code_of(typed), name));
    TRUE(strcmp(name, documented) == 0);
    EQUAL(code_of(typed), code_of(documented));
}

static void takes_names_as_people_type_them(void)
{
    expect_spelling("papi_tot_ins", "PAPI_TOT_INS");
    expect_spelling(" page-faults\r\n", "perf::PAGE-FAULTS");
    expect_spelling("PERF::Task-Clock", "perf::TASK-CLOCK");
    expect_spelling("perf_event:::task-clock", "perf::TASK-CLOCK");
    expect_spelling("perf::cs.K", "perf::CS:k");
    expect_spelling("NET:::LO:RX:BYTES", "net:::lo:rx:bytes");
}

static void suggests_the_nearest_name(void)
{
    static const char *const cases[][2] = {
        {"PAPI_TOT_CYCLE", "nearest is PAPI_TOT_CYC"},
        {"perf::TASKCLOCK", "nearest is perf::TASK-CLOCK"},
        {"pagefaults", "nearest is perf::PAGE-FAULTS"},
        {"net:::lo:rx:byte", "nearest is net:::lo:rx:bytes"},
        {"infinibnd:::x", "nearest is infiniband"},
        {"perf::PAGE-FAULTS:zz", "wrong unit mask or modifier"},
        {" ", "empty"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        REFUSED(PAPI_query_named_event(cases[i][0]), PAPI_ENOEVNT, cases[i][1]);
}

static void refuses_a_kernel_event_in_user_mode(void)
{
    int set = bound_set();
    REFUSED(PAPI_add_named_event(set, "perf::CONTEXT-SWITCHES"), PAPI_ENOEVNT, "false 0");
    REFUSED(PAPI_add_named_event(set, "perf::CPU-MIGRATIONS:u"), PAPI_ENOEVNT, "false 0");
}

static void names_a_containers_filter(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    EQUAL(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    EQUAL(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}), 0);
    REFUSED(PAPI_query_named_event("perf::TASK-CLOCK"), PAPI_EPERM, "container's seccomp filter");
    OK(PAPI_query_named_event("net:::lo:rx:bytes"));
}

static void stays_usable_without_descriptors(void)
{
    int set = SET_OF("perf::PAGE-FAULTS", "perf::TASK-CLOCK"), code = code_of("perf::CPU-CLOCK");
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, before.rlim_max});
    REFUSED(PAPI_add_event(set, code), PAPI_ESYS, "ulimit -n");
    REFUSED(PAPI_remove_named_event(set, "perf::TASK-CLOCK"), PAPI_ESYS, "ulimit -n");
    setrlimit(RLIMIT_NOFILE, &before);
    long long values[2];
    EQUAL(PAPI_num_events(set), 2);
    OK(PAPI_start(set));
    touch(1000);
    OK(PAPI_stop(set, values));
    FAULTS(values[0], 1000);
}

static void expect_round_trip(int code, int component)
{
    PAPI_event_info_t info;
    OK(PAPI_get_event_info(code, &info));
    EQUAL(info.component_index, component);
    EQUAL(code_of(info.symbol), code);
}

static void enumerates_every_native_event_once(void)
{
    for (int component = 0; component < PAPI_num_components(); component++) {
        int code = PAPI_NATIVE_MASK, count = 0;
        for (int modifier = PAPI_ENUM_FIRST; !PAPI_enum_cmp_event(&code, modifier, component);
             modifier = PAPI_ENUM_EVENTS, count++) {
            expect_round_trip(code, component);
            for (int mask = code; !PAPI_enum_cmp_event(&mask, PAPI_NTV_ENUM_UMASKS, component);)
                expect_round_trip(mask, component);
        }
        EQUAL(count, PAPI_get_component_info(component)->num_native_events);
    }
    int mask = code_of("perf::PERF_COUNT_HW_CACHE_ITLB");
    OK(PAPI_enum_event(&mask, PAPI_NTV_ENUM_UMASKS));
    EQUAL(mask, code_of("perf::PERF_COUNT_HW_CACHE_ITLB:READ"));
}

static void calls_available_only_what_can_be_added(void)
{
    int code = PAPI_PRESET_MASK, available = 0, all = 0;
    for (int modifier = PAPI_ENUM_FIRST; !PAPI_enum_event(&code, modifier);
         modifier = PAPI_ENUM_EVENTS, all++) {
        PAPI_event_info_t info;
        int set = bound_set();
        OK(PAPI_get_event_info(code, &info));
        EQUAL(PAPI_add_event(set, code) == PAPI_OK, info.count > 0);
        OK(PAPI_cleanup_eventset(set));
        EQUAL(PAPI_query_event(code) == PAPI_OK, info.count > 0);
        available += info.count > 0;
    }
    EQUAL(all, PAPI_END_idx);
    EQUAL(available, PAPI_get_component_info(0)->num_preset_events);
}

static int heard;

static int hear(int code)
{
    return heard = code;
}

static void tells_the_debug_handler(void)
{
    OK(PAPI_set_opt(PAPI_DEBUG, &(PAPI_option_t){.debug = {PAPI_VERB_ECONT, hear}}));
    EQUAL(PAPI_start(7), PAPI_ENOEVST);
    EQUAL(heard, PAPI_ENOEVST);
    for (int code = 0; code > -PAPI_NUM_ERRORS; code--)
        TRUE(PAPI_strerror(code));
    TRUE(!PAPI_strerror(1) && !PAPI_strerror(-PAPI_NUM_ERRORS) && !PAPI_strerror(INT_MIN));
}

RUN_CASES(CASE(takes_names_as_people_type_them), CASE(suggests_the_nearest_name),
          CASE(refuses_a_kernel_event_in_user_mode), CASE(names_a_containers_filter),
          CASE(stays_usable_without_descriptors), CASE(enumerates_every_native_event_once),
          CASE(calls_available_only_what_can_be_added), CASE(tells_the_debug_handler))
