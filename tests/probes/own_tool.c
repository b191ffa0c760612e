/* A user's own tool for NVTX and for Kokkos. */
#include <stdio.h>

int InitializeInjectionNvtx2(void *get_export_table)
{
    return get_export_table && puts("own tool");
}

void kokkosp_finalize_library(void)
{
    puts("own tool");
}
