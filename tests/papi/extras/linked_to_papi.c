/* An MPI program that counts with components which Debian's PAPI does not have. */
#include <fcntl.h>
#include <mpi.h>

#include "must.h"

int main(int argc, char **argv)
{
    static char bytes[4000];
    int set = PAPI_NULL, file = open("/dev/zero", O_RDONLY);
    long long value;
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    MUST(PAPI_library_init(PAPI_VER_CURRENT));
    MUST(PAPI_create_eventset(&set));
    MUST(PAPI_add_named_event(set, "io:::rchar"));
    MUST(PAPI_start(set));
    MUST((int)read(file, bytes, sizeof bytes));
    MUST(PAPI_stop(set, &value));
    SHOW("bytes", value);
    SHOW("net", PAPI_get_component_index("net"));
    MPI_Finalize();
    return 0;
}
