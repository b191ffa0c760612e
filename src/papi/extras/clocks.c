/* PAPI's timers. They work before PAPI_library_init, and the real ones never step back. */
#include <papi.h>

#include "base/clock.h"

/* At the CPU's highest frequency; where that is unknown, a cycle is a nanosecond. */
static long long cycles_of(clockid_t clock)
{
    int mhz = PAPI_get_hardware_info()->cpu_max_mhz; /* first: it is slow, once */
    long long ns = mt_clock_ns(clock);
    return mhz ? ns / 1000 * mhz + ns % 1000 * mhz / 1000 : ns;
}

long long PAPI_get_real_nsec(void)
{
    return mt_clock_ns(CLOCK_MONOTONIC);
}

long long PAPI_get_real_usec(void)
{
    return PAPI_get_real_nsec() / 1000;
}

long long PAPI_get_real_cyc(void)
{
#ifdef __x86_64__
    return (long long)__builtin_ia32_rdtsc();
#else
    return cycles_of(CLOCK_MONOTONIC);
#endif
}

long long PAPI_get_virt_nsec(void)
{
    return mt_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

long long PAPI_get_virt_usec(void)
{
    return PAPI_get_virt_nsec() / 1000;
}

long long PAPI_get_virt_cyc(void)
{
    return cycles_of(CLOCK_THREAD_CPUTIME_ID);
}
