/* Prints "PRESET WEIGHT CONFIG NATIVE" for each term of the PMU that LIBPFM_FORCE_PMU names.
 * CONFIG is what libpfm4 would give the kernel, in hexadecimal, or "refused". */
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/presets/table.h"

static void print_term(const char *preset, const mt_preset_term *term)
{
    struct perf_event_attr attr = {0};
    pfm_perf_encode_arg_t encoding = {.attr = &attr, .size = sizeof encoding};
    printf("%s %d ", preset, term->weight);
    /* The forced PMU is the only one that libpfm4 then has. */
    if (!strncmp(term->native, "perf_raw::r", strlen("perf_raw::r")))
        printf("%s %s\n", term->native + strlen("perf_raw::r"), term->native);
    else if (!strcmp(term->native, "perf::PERF_COUNT_HW_CPU_CYCLES"))
        printf("0 %s\n", term->native);
    else if (pfm_get_os_event_encoding(term->native, PFM_PLM3, PFM_OS_PERF_EVENT, &encoding) ==
             PFM_SUCCESS)
        printf("%llx %s\n", (unsigned long long)attr.config, term->native);
    else
        printf("refused %s\n", term->native);
}

int main(void)
{
    const char *pmu = getenv("LIBPFM_FORCE_PMU");
    if (!pmu)
        return 1;
    pfm_initialize(); /* which fails for a PMU that it lacks, whose rows are then all raw */
    for (const mt_preset_row *row = mt_preset_rows; row < mt_preset_rows + mt_preset_row_count;
         row++)
        for (size_t i = 0; strcmp(row->pmu, pmu) == 0 && i < row->term_count; i++)
            print_term(mt_presets[row->preset].name, &row->terms[i]);
    return 0;
}
