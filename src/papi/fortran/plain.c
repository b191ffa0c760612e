/* The Fortran routines that pass numbers on to the C function of the same name. */
#include "papi/fortran/entry.h"

/* The last argument receives the function's result. */
#define FORWARD(name, NAME, arguments, ...)                                                        \
    MT_FORTRAN(name, NAME, __VA_ARGS__, int *result)                                               \
    {                                                                                              \
        *result = PAPI_##name arguments;                                                           \
    }
#define FORWARD_0(name, NAME, type)                                                                \
    MT_FORTRAN(name, NAME, __typeof__(type) *result)                                               \
    {                                                                                              \
        *result = (type)PAPI_##name();                                                             \
    }
#define FORWARD_1(name, NAME) FORWARD(name, NAME, (*first), const int *first)
#define FORWARD_2(name, NAME)                                                                      \
    FORWARD(name, NAME, (*first, *second), const int *first, const int *second)
#define FORWARD_VALUES(name, NAME)                                                                 \
    FORWARD(name, NAME, (*set, values), const int *set, long long *values)

FORWARD_0(hl_stop, HL_STOP, int)
FORWARD_0(is_initialized, IS_INITIALIZED, int)
FORWARD_0(multiplex_init, MULTIPLEX_INIT, int)
FORWARD_0(num_hwctrs, NUM_HWCTRS, int)
FORWARD_0(rate_stop, RATE_STOP, int)
FORWARD_0(register_thread, REGISTER_THREAD, int)
FORWARD_0(thread_id, THREAD_ID, int)
FORWARD_0(unregister_thread, UNREGISTER_THREAD, int)

FORWARD_0(get_real_cyc, GET_REAL_CYC, long long)
FORWARD_0(get_real_nsec, GET_REAL_NSEC, long long)
FORWARD_0(get_real_usec, GET_REAL_USEC, long long)
FORWARD_0(get_virt_cyc, GET_VIRT_CYC, long long)
FORWARD_0(get_virt_nsec, GET_VIRT_NSEC, long long)
FORWARD_0(get_virt_usec, GET_VIRT_USEC, long long)

FORWARD_1(cleanup_eventset, CLEANUP_EVENTSET)
FORWARD_1(get_multiplex, GET_MULTIPLEX)
FORWARD_1(lock, LOCK)
FORWARD_1(num_cmp_hwctrs, NUM_CMP_HWCTRS)
FORWARD_1(num_events, NUM_EVENTS)
FORWARD_1(query_event, QUERY_EVENT)
FORWARD_1(reset, RESET)
FORWARD_1(set_debug, SET_DEBUG)
FORWARD_1(set_domain, SET_DOMAIN)
FORWARD_1(set_granularity, SET_GRANULARITY)
FORWARD_1(set_multiplex, SET_MULTIPLEX)
FORWARD_1(start, START)
FORWARD_1(unlock, UNLOCK)

FORWARD_2(add_event, ADD_EVENT)
FORWARD_2(assign_eventset_component, ASSIGN_EVENTSET_COMPONENT)
FORWARD_2(remove_event, REMOVE_EVENT)
FORWARD_2(set_cmp_domain, SET_CMP_DOMAIN)
FORWARD_2(set_cmp_granularity, SET_CMP_GRANULARITY)

FORWARD_VALUES(accum, ACCUM)
FORWARD_VALUES(read, READ)
FORWARD_VALUES(stop, STOP)
FORWARD_VALUES(write, WRITE)

FORWARD(create_eventset, CREATE_EVENTSET, (set), int *set)
FORWARD(destroy_eventset, DESTROY_EVENTSET, (set), int *set)
FORWARD(add_events, ADD_EVENTS, (*set, events, *count), const int *set, int *events,
        const int *count)
FORWARD(remove_events, REMOVE_EVENTS, (*set, events, *count), const int *set, int *events,
        const int *count)
FORWARD(list_events, LIST_EVENTS, (*set, events, count), const int *set, int *events, int *count)
FORWARD(state, STATE, (*set, state), const int *set, int *state)
FORWARD(enum_event, ENUM_EVENT, (event, *modifier), int *event, const int *modifier)
FORWARD(read_ts, READ_TS, (*set, values, cycles), const int *set, long long *values,
        long long *cycles)
FORWARD(ipc, IPC, (real, cpu, count, rate), float *real, float *cpu, long long *count, float *rate)
FORWARD(flips_rate, FLIPS_RATE, (*event, real, cpu, count, rate), const int *event, float *real,
        float *cpu, long long *count, float *rate)
FORWARD(flops_rate, FLOPS_RATE, (*event, real, cpu, count, rate), const int *event, float *real,
        float *cpu, long long *count, float *rate)
FORWARD(epc, EPC, (*event, real, cpu, reference, core, count, rate), const int *event, float *real,
        float *cpu, long long *reference, long long *core, long long *count, float *rate)

/* PAPI's library also has these irregular spellings. */
MT_FORTRAN_ALIAS(num_cmp_hwctrs, PAPIF_num_cmp_hwctrs);
MT_FORTRAN_ALIAS(num_hwctrs, PAPIF_num_hwctrs);
MT_FORTRAN_ALIAS(unlock, PAPIF_unlock);
MT_FORTRAN(unregster_thread, UNREGSTER_THREAD, int *result)
{
    *result = PAPI_unregister_thread();
}

/* The version goes in, and the result comes out, through one argument. */
MT_FORTRAN(library_init, LIBRARY_INIT, int *version)
{
    *version = PAPI_library_init(*version);
}

MT_FORTRAN(shutdown, SHUTDOWN, void)
{
    PAPI_shutdown();
}
