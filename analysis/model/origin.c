#include "model/origin.h"

#include <fnmatch.h>
#include <string.h>

/* Each list has patterns with spaces between them. */

static const char system_modules[] =
    "libc.so* libc-2* libm.so* libm-2* libmvec* libpthread* libdl[.-]* librt[.-]* ld-* ld64* "
    "*vdso* libstdc++* libc++* libgcc_s* libatomic* libgfortran* libquadmath* libifcore* "
    "libifport* libimf* libsvml* libintlc* libirc* libflang* libnvf* libpgf* libgomp* "
    "libomp.so* libomp5* libiomp* libnvomp* libtbb* libpython* python python[23]* libR.so "
    "libmpi.so* libmpi_* libmpich* libmpifort* libmpicxx* libpmpi* libopen-pal* libopen-rte* "
    "mca_* libmca_* libpmi* libuc[mpst].so* libfabric* libibverbs* libevent* libhwloc* "
    "libmpitally* libjemalloc* libtcmalloc* lib[alt]san* libubsan* libcuda.so* libcudart* "
    "libamdhip* libhsa-*";

static const char library_modules[] =
    "lib*blas* lib*lapack* libblis* libflame* libmkl* libsci_* libarmpl* libessl* libatlas* "
    "lib*fftw* libcufft* librocfft* libcusparse* libcusolver* lib[nr]ccl* libhdf5* lib*netcdf* "
    "libadios* libpetsc* libslepc* libHYPRE* lib*mumps* libsuperlu* lib*metis* lib*scotch* "
    "libumfpack* libcholmod* lib*arpack* libelpa* libxc.so* libgsl* libgmp* libboost* "
    "libkokkos* libz.so* libbz2* liblzma* liblz4* libzstd* libcrypto* libxml2* libpapi*";

/* Of a module or a source file. */
static const char system_paths[] =
    "/usr/include/* */include/c++/* */lib/gcc/* */lib/clang/* */mpi4py/* */lib-dynload/* <frozen*";
static const char library_paths[] =
    "*/numpy/* */numpy.libs/* */scipy/* */scipy.libs/* */pandas/* */h5py/* */numba/* */torch/* "
    "*/petsc4py/* */matplotlib/* */Eigen/src/* */include/boost/* */Kokkos_* "
    "*/include/petsc* */include/slepc*";

/* What a static link or a template puts into the program's own file. */
static const char system_names[] = "_start __libc_* _gfortran_* std::* __gnu_cxx::* __cxa_* *@plt "
                                   "?linker?stub?";

static const char mpi_layers[] =
    "mp_* mp::* *::mp_* reduce_base_* parallel_m[ai][nx]_* bcast_real* bcast_integer* gmx_sum* "
    "gmx_bcast* gmx_barrier* *Pstream* Foam::reduce* Foam::*Reduce* Foam::gSum* Foam::gM[ai][nx]* "
    "Foam::gAverage* MPIU_* PetscSF* hypre_MPI_* boost::mpi::* amrex::Parallel* Teuchos::*";

static bool is_listed(const char *text, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ' ')) {
        char pattern[64] = "";
        length = strcspn(list, " ");
        strncat(pattern, list, length < sizeof pattern ? length : sizeof pattern - 1);
        if (fnmatch(pattern, text, 0) == 0)
            return true;
    }
    return false;
}

static bool is_python_library(const char *path)
{
    return strstr(path, "/lib/python3") && !strstr(path, "-packages/");
}

mt_code_origin mt_origin_of(const mt_job_routine *routine)
{
    const char *module = routine->module;
    if (is_listed(basename(module), system_modules) || is_listed(module, system_paths) ||
        is_python_library(module) || is_listed(routine->file, system_paths) ||
        is_listed(routine->name, system_names))
        return MT_CODE_SYSTEM;
    if (is_listed(basename(module), library_modules) || is_listed(module, library_paths) ||
        is_listed(routine->file, library_paths))
        return MT_CODE_LIBRARY;
    return MT_CODE_OWN;
}

bool mt_origin_is_mpi_layer(const mt_job_routine *routine)
{
    return is_listed(routine->name, mpi_layers);
}
