#include "loader/abi.h"

#include <string.h>

#include "base/array.h"

static const mt_abi open_mpi = {"openmpi.so", "Open MPI", "mpicc"};
static const mt_abi mpich = {"mpich.so", "MPICH's ABI", "mpicc"};
static const mt_abi standard = {"mpi_abi.so", "the standard ABI", "mpicc_abi"};

/* A library with an ABI of its own may have the function too, and gives -1. */
static bool has_standard_abi(const mt_module *mpi)
{
    int (*get_version)(int *, int *) = mt_module_function(mpi, "PMPI_Abi_get_version");
    int major = 0, minor = 0;
    return get_version && get_version(&major, &minor) == 0 && major > 0;
}

static const char *read_release(const mt_module *mpi)
{
    enum { LONGEST_SHOWN = 60 };
    static char text[1 << 16]; /* the largest known MPI_MAX_LIBRARY_VERSION_STRING is 8192 */
    int (*get_version)(char *, int *) = mt_module_function(mpi, "PMPI_Get_library_version");
    int length;
    if (!get_version || get_version(text, &length) != 0)
        return "";
    char *end = text;
    for (const char *c = text; !strchr(",\n", *c) && end < text + LONGEST_SHOWN; c++)
        if (!strchr(" \t", *c))
            *end++ = *c;
        else if (end > text && end[-1] != ' ')
            *end++ = ' ';
    *end = '\0';
    return text;
}

/* At the start alone: a translator such as MPItrampoline names the MPI behind it further on. */
static bool is_of_mpich_family(const char *release)
{
    static const char *const starts[] = {"MPICH", "MVAPICH", "Intel(R) MPI",
                                         "MPI VERSION : CRAY MPICH"};
    for (size_t i = 0; i < MT_COUNT(starts); i++)
        if (!strncmp(release, starts[i], strlen(starts[i])))
            return true;
    return false;
}

const mt_abi *mt_abi_identify(const mt_module *mpi, const char **release)
{
    *release = read_release(mpi);
    if (has_standard_abi(mpi))
        return &standard;
    /* A translator may pass on the name of the MPI behind it, so the handles must agree with it. */
    if (mt_module_variable(mpi, "ompi_mpi_comm_world"))
        return strncmp(*release, "Open MPI", strlen("Open MPI")) ? NULL : &open_mpi;
    return is_of_mpich_family(*release) ? &mpich : NULL;
}
