#include "launch/other_mpi.h"

#include <limits.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "launch/environment.h"
#include "launch/module.h"
#include "launch/preload.h"
#include "launch/witness.h"

#if defined OPEN_MPI
#define OWN_MPI_NAME "Open MPI"
#elif defined MPICH
#define OWN_MPI_NAME "MPICH"
#else
#define OWN_MPI_NAME "another MPI"
#endif

/* Every MPI library defines this and no tool does. */
#define TELLTALE "PMPI_Get_version"

static const mt_module *wrapper, *own_mpi, *other_mpi;

static const mt_module *mpi_used_by(const mt_module *module)
{
    void *telltale = module ? mt_module_find(module, TELLTALE) : NULL;
    return telltale ? mt_module_at(telltale) : NULL;
}

static bool uses_other_mpi(const mt_module *module)
{
    const mt_module *mpi = mpi_used_by(module);
    if (!mpi || !own_mpi || mpi == own_mpi)
        return false;
    other_mpi = mpi;
    return true;
}

static void explain(void)
{
    if (mt_launch_speaks_for_job())
        mt_say("this mpitally was built for " OWN_MPI_NAME " (%s), but the program uses another "
               "MPI (%s), so it runs unrecorded; build mpitally for that one: ./configure "
               "MPICC=ITS_MPICC",
               basename(own_mpi->l_name), basename(other_mpi->l_name));
    mt_witness_release();
}

static bool is_mpi_symbol(const char *symbol)
{
    symbol += *symbol == 'P' || *symbol == 'p';
    return !strncasecmp(symbol, "MPI_", 4) || !strncasecmp(symbol, "MPIX_", 5);
}

static void *find_without_wrapper(const mt_module *module, const char *symbol)
{
    void *address = mt_module_find(mt_module_first(), symbol);
    address = address ? address : mt_module_find(module, symbol);
    return address ? address : mt_module_find(other_mpi, symbol);
}

static void *choose_other_mpi(const mt_module *module, const char *symbol, void *bound)
{
    const mt_module *owner = is_mpi_symbol(symbol) ? mt_module_at(bound) : NULL;
    return owner == wrapper || owner == own_mpi ? find_without_wrapper(module, symbol) : NULL;
}

/* For a process that cannot start again: what is bound to the wrapper or its MPI is bound anew,
 * and what is loaded later will not find them. */
static void withdraw(void)
{
    bool done = mt_module_hide(wrapper, is_mpi_symbol) && mt_module_hide(own_mpi, is_mpi_symbol);
    for (const mt_module *module = mt_module_first(); done && module; module = module->l_next)
        if (module != wrapper && module != own_mpi)
            done = mt_module_rebind(module, choose_other_mpi);
    if (!done)
        mt_say("cannot step aside (%m): run this program without mpitally");
}

static void restart_without_preload(char **argv)
{
    char program[PATH_MAX], *others = mt_preload_others();
    if (others && realpath("/proc/self/exe", program) &&
        (*others ? setenv("LD_PRELOAD", others, 1) : unsetenv("LD_PRELOAD")) == 0)
        execv(program, argv);
    free(others);
}

/* An MPICH program imports nothing but functions, and the wrapper has them all, so under
 * --as-needed the linker drops MPICH itself. Then only the launcher gives the mistake away. */
static void check_launcher(void)
{
#ifdef OPEN_MPI
    if (getenv("MPI_LOCALNRANKS") && !getenv("OMPI_COMM_WORLD_RANK") && !mt_preload_has_wrapper() &&
        mt_launch_speaks_for_job())
        mt_say("this program is linked to an mpitally built for Open MPI, but MPICH's mpirun "
               "started it; link it to one built with ./configure MPICC=ITS_MPICC");
#endif
}

void mt_other_mpi_check_at_load(char **argv)
{
    wrapper = mt_module_at(&wrapper);
    own_mpi = mpi_used_by(wrapper);
    const mt_module *module = mt_module_first();
    while (module && !uses_other_mpi(module))
        module = module->l_next;
    if (!module) {
        check_launcher();
        return;
    }
    explain();
    if (mt_preload_has_wrapper())
        restart_without_preload(argv);
    withdraw();
}

void *mt_other_mpi_entry(const char *symbol, const void *caller)
{
    const mt_module *module = mt_module_at(caller);
    if (!other_mpi) {
        if (!uses_other_mpi(module))
            return NULL;
        explain();
        withdraw();
    }
    void *entry = find_without_wrapper(module ? module : other_mpi, symbol);
    return mt_module_at(entry) == wrapper ? mt_module_find(other_mpi, symbol) : entry;
}
