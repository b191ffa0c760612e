/* Uses the system's HDF5 and PAPI, shuts both down in mid-run, then touches PAGES fresh pages. */
#include <hdf5.h>
#include <mpi.h>
#include <papi.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 3000 };

static int use_hdf5(void)
{
    hid_t file = H5Fcreate("own.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    hid_t group = H5Gcreate2(file, "results", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    return group >= 0 && H5close() >= 0;
}

static int use_papi(void)
{
    int version = PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_shutdown();
    return version == PAPI_VER_CURRENT;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    int right = use_hdf5() && use_papi();
    size_t bytes = (size_t)PAGES * getpagesize();
    char *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, bytes, MADV_NOHUGEPAGE);
    memset(pages, 1, bytes);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    fputs(right ? "right\n" : "wrong\n", stdout);
    return 0;
}
