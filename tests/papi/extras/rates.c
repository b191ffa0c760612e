/* The rate calls, and a region, around a loop of a known number of instructions. */
#include "must.h"

/* Two instructions a pass. */
static void spin(long passes)
{
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, 1\n b.ne 1b" : "+r"(passes) : : "cc");
#else
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(passes) : : "cc");
#endif
}

static void show_refusals(void)
{
    float real, cpu, rate;
    long long count;
    SHOW("stop_unstarted", PAPI_rate_stop());
    SHOW("null", PAPI_ipc(&real, &cpu, NULL, &rate));
    SHOW("wrong_flops_event", PAPI_flops_rate(PAPI_TOT_INS, &real, &cpu, &count, &rate));
    SHOW("wrong_flips_event", PAPI_flips_rate(PAPI_FP_OPS, &real, &cpu, &count, &rate));
    SHOW("flops", PAPI_flops_rate(PAPI_FP_OPS, &real, &cpu, &count, &rate));
    SHOW("flops_available", PAPI_query_event(PAPI_FP_OPS));
    SHOW("instructions_available", PAPI_query_event(PAPI_TOT_INS));
}

int main(void)
{
    float real, cpu, rate;
    long long count = -1, reference, core;
    show_refusals();
    int result = PAPI_ipc(&real, &cpu, &count, &rate);
    SHOW("ipc", result);
    if (result != PAPI_OK)
        return 0;
    SHOW("first_count", count);

    spin(1000000);
    MUST(PAPI_ipc(&real, &cpu, &count, &rate));
    long long second_count = count;
    spin(3000000);
    MUST(PAPI_ipc(&real, &cpu, &count, &rate));
    SHOW("second_count", second_count);
    SHOW("third_count", count);
    SHOW("third_per_1000_cycles", rate * 1000 + 0.5);
    SHOW("third_real_us", real * 1e6);
    SHOW("third_cpu_us", cpu * 1e6);

    MUST(PAPI_epc(0, &real, &cpu, &reference, &core, &count, &rate));
    spin(2000000);
    MUST(PAPI_epc(0, &real, &cpu, &reference, &core, &count, &rate));
    SHOW("epc_count", count);
    SHOW("epc_cycles", core);
    SHOW("stop", PAPI_rate_stop());

    MUST(PAPI_hl_region_begin("spin"));
    spin(5000000);
    MUST(PAPI_hl_region_end("spin"));
    return 0;
}
