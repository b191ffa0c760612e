/* Three passes through "step", each with a barrier and an "inner" region. */
#include <mpi.h>

#include "must.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 3; i++) {
        MUST(PAPI_hl_region_begin("step"));
        MPI_Barrier(MPI_COMM_WORLD);
        MUST(PAPI_hl_region_begin("inner"));
        usleep(10000);
        MUST(PAPI_hl_region_end("inner"));
        MUST(PAPI_hl_region_end("step"));
    }
    MPI_Finalize();
    return 0;
}
