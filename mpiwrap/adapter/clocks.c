/* MPI_Wtime and MPI_Wtick. */
#include "adapter/shim.h"
#include "adapter/track/recorder.h"
#include "runtime/calls/repeats.h"

MT_INLINE double read_clock(double (*next)(void), const char *function, const void *address,
                            const void *frame)
{
    bool is_counted = mt_shim_has_counted || mt_call_count_repeat(function, address, frame);
    mt_shim_has_counted = false;
    mt_call *call = is_counted ? NULL : mt_plain_begin(function, address, frame);
    double seconds = next();
    mt_plain_finish(call); /* no tail call: samples tell the site by this frame */
    return seconds;
}

#define READ_CLOCK(name)                                                                           \
    read_clock(MT_NEXT(name), __func__, __builtin_return_address(0), __builtin_dwarf_cfa())

double MPI_Wtime(void)
{
    return READ_CLOCK(MPI_Wtime);
}

double MPI_Wtick(void)
{
    return READ_CLOCK(MPI_Wtick);
}
