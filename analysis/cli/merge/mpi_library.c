#include "cli/merge/mpi_library.h"

#include <dlfcn.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/cli/merge/mpi_directories.h"
#include "base/array.h"
#include "base/install.h"

typedef struct {
    const char *title, *module;
    const char *sonames[4];
    const char *configured_directory; /* of the library that the module was built with */
    bool is_open_mpi;
} abi;

static const abi open_mpi = {
    "Open MPI", "merge-openmpi.so", {"libmpi.so.40"}, MT_OPENMPI_LIBDIR, true};
static const abi mpich = {"MPICH",
                          "merge-mpich.so",
                          {"libmpi.so.12", "libmpi.so.0", "libmpich.so.12"},
                          MT_MPICH_LIBDIR,
                          false};

/* An empty `directory` leaves the search to the dynamic linker. MVAPICH's soname was once Open
 * MPI's, so the name alone does not tell the ABI. */
static bool load_from(const char *directory, const abi *wanted)
{
    for (const char *const *soname = wanted->sonames; *soname; soname++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s%s%s", directory, *directory ? "/" : "", *soname);
        void *library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
        if (library && (dlsym(library, "ompi_mpi_comm_world") != NULL) == wanted->is_open_mpi)
            return true;
        if (library)
            dlclose(library);
    }
    return false;
}

/* The linker replaces $LIB with the system's own name for it, such as lib/x86_64-linux-gnu. */
static bool load_beside(pid_t daemon, const abi *wanted)
{
    static const char *const folders[] = {"lib", "lib64", "lib/release", "$LIB"};
    char link[32], program[PATH_MAX], directory[PATH_MAX + 32];
    snprintf(link, sizeof link, "/proc/%d/exe", daemon);
    if (!realpath(link, program))
        return false;
    const char *programs = dirname(program);
    for (size_t i = 0; i < MT_COUNT(folders); i++) {
        snprintf(directory, sizeof directory, "%s/../%s", programs, folders[i]);
        if (load_from(directory, wanted))
            return true;
    }
    return false;
}

static mt_status load(const mt_launcher *launcher, const abi *wanted, const mt_mpi_module **module)
{
    char path[PATH_MAX];
    if (mt_install_find(".", wanted->module, path) != MT_OK)
        return mt_fail(MT_ERR_NOT_FOUND, "this installation was built without %s", wanted->title);
    if (!load_beside(launcher->daemon, wanted) && !load_from("", wanted) &&
        !load_from(wanted->configured_directory, wanted))
        return mt_fail(MT_ERR_NOT_FOUND,
                       "%s's %s is neither beside the launcher nor in LD_LIBRARY_PATH",
                       wanted->title, wanted->sonames[0]);
    void *handle = dlopen(path, RTLD_NOW);
    *module = handle ? dlsym(handle, MT_MPI_MODULE_SYMBOL) : NULL;
    return *module ? MT_OK : mt_fail(MT_ERR_SYSTEM, "%s", dlerror());
}

/* srun and its kin belong to no MPI. Open MPI as a rule speaks PMIx to them and MPICH's family
 * PMI, but each can be built for the other. */
mt_status mt_mpi_library_load(const mt_launcher *launcher, const mt_mpi_module **module)
{
    if (launcher->kind == MT_LAUNCHER_OPEN_MPI || launcher->kind == MT_LAUNCHER_HYDRA)
        return load(launcher, launcher->kind == MT_LAUNCHER_HYDRA ? &mpich : &open_mpi, module);
    bool has_pmix = getenv("PMIX_RANK");
    mt_status status = load(launcher, has_pmix ? &open_mpi : &mpich, module);
    if (status != MT_ERR_NOT_FOUND)
        return status;
    return load(launcher, has_pmix ? &mpich : &open_mpi, module);
}
