/* NVTX's ranges, each around a known number of barriers. */
#include <mpi.h>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#include "nvtx_stand_in.h"
#endif

int main(int argc, char **argv)
{
    nvtxRangePushA("whole");
    MPI_Init(&argc, &argv);
    for (int step = 0; step < 3; step++) {
        nvtxRangePushA("step");
        nvtxRangePushW(L"\u00e9change \u4ea4");
        MPI_Barrier(MPI_COMM_WORLD);
        nvtxRangePop();
        nvtxRangePop();
    }

    /* These three overlap, and only the last is around the reduction. */
    nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
    nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                   .size = sizeof event,
                                   .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = "by attributes"};
    nvtxRangeId_t range = nvtxRangeStartA("started");
    nvtxRangePushEx(&event);
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = nvtxDomainRegisterStringA(domain, "registered");
    nvtxDomainRangePushEx(domain, &event);
    nvtxRangeEnd(range);
    nvtxRangePop();
    MPI_Allreduce(MPI_IN_PLACE, &argc, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    nvtxDomainRangePop(domain);

    nvtxRangePop();
    nvtxRangePop(); /* one too many */
    MPI_Finalize();
}
