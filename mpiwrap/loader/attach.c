#include "loader/attach.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/install.h"
#include "base/role.h"
#include "launch/environment.h"
#include "loader/abi.h"
#include "loader/audit.h"
#include "loader/libraries.h"
#include "loader/names.h"
#include "loader/no_mpi_warning.h"
#include "loader/process.h"
#include "loader/remarks.h"
#include "loader/sanitizers.h"

/* One MPI library is recorded: the first that starts and has an adapter. */
static const mt_adapter_api *adapter;
static const void *_Atomic recorded_mpi, *_Atomic refused_mpi;

typedef struct {
    const void *mark;
    mt_module module;
    bool is_alone; /* no other MPI library is loaded */
    const char *sanitizer;
    const mt_module *program;
    const mt_adapter_api *adapter;
    bool is_bound;
} attachment;

static void find_mpi(mt_libraries all, void *context)
{
    attachment *work = context;
    mt_library *mpi = mt_library_at(all, work->mark);
    if (!mpi)
        return;
    work->module = mpi->module;
    work->sanitizer = mt_sanitizer_in_the_way(all);
    work->is_alone = mt_library_next_with(all, all.rows, MT_MPI_MARK) == mpi &&
                     !mt_library_next_with(all, mpi + 1, MT_MPI_MARK);
}

/* The dynamic linker cannot do this for an MPI that was loaded privately, and making it global
 * would take the calls of libraries that bring another. */
static void *choose_for_adapter(const mt_import *import, void *context)
{
    const attachment *work = context;
    if (!import->is_weak)
        return import->address;
    void *variable = mt_module_variable(&work->module, import->name);
    if (variable) { /* the program's copy is the one in use */
        void *copy = mt_module_variable(work->program, import->name);
        return copy ? copy : variable;
    }
    void *function = mt_module_function(&work->module, import->name);
    return function || mt_name_is_mpi(import->name) ? function : import->address;
}

static void bind_adapter(mt_libraries all, void *context)
{
    attachment *work = context;
    work->program = &all.rows[0].module;
    work->is_bound =
        mt_module_rebind(&mt_library_at(all, work->adapter)->module, choose_for_adapter, work);
}

/* Returns why not, or NULL. */
static const char *load_adapter(attachment *work, const char *path)
{
    Dl_info own;
    /* If a plug-in brought us, the adapter and later libraries would not find us otherwise. */
    if (dladdr(&adapter, &own))
        dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    void *handle = dlopen(path, RTLD_NOW | RTLD_NODELETE);
    if (!handle || !(work->adapter = dlsym(handle, MT_ADAPTER_SYMBOL)))
        return dlerror();
    if (!mt_libraries_visit(bind_adapter, work) || !work->is_bound)
        return "its references to MPI cannot be set";
    if (*work->module.path)
        dlopen(work->module.path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    return NULL;
}

static void say_unknown(const attachment *work, const char *release)
{
    /* Behind a translator there is a real MPI, whose turn is still to come. */
    if (work->is_alone && mt_launch_speaks_for_job())
        mt_say("the program runs unrecorded: its MPI (%s%s%s) has an ABI that mpitally does not "
               "know; there are adapters for Open MPI, MPICH's family and the standard ABI",
               basename(work->module.path), *release ? ", " : "", release);
}

static void say_no_adapter(const attachment *work, const mt_abi *abi, const char *release)
{
    if (mt_launch_speaks_for_job())
        mt_say("the program runs unrecorded: this installation has no adapter for %s (%s, %s); "
               "add that MPI's %s to ./configure --with-adapters=MPICC,MPICC and install again",
               abi->title, basename(work->module.path), release, abi->compiler);
}

static void say_sanitized(const attachment *work)
{
    if (mt_launch_speaks_for_job())
        mt_say("the program runs unrecorded: its %s would stop at the recorder; build it without",
               work->sanitizer);
}

static const mt_adapter_api *find_adapter(const void *mark)
{
    attachment work = {.mark = mark};
    if (!mt_libraries_visit(find_mpi, &work) || !work.module.path)
        return NULL;
    const char *release, *failure = NULL;
    const mt_abi *abi = mt_abi_identify(&work.module, &release);
    char *path = abi ? mt_install_path(MT_LIB_TO_ADAPTERS, abi->adapter) : NULL;
    if (work.sanitizer)
        say_sanitized(&work);
    else if (!abi)
        say_unknown(&work, release);
    else if (!path || access(path, F_OK) != 0)
        say_no_adapter(&work, abi, release);
    else if ((failure = load_adapter(&work, path)) && mt_launch_speaks_for_job())
        mt_say("the program runs unrecorded: cannot load the adapter for %s: %s", abi->title,
               failure);
    free(path);
    dlerror(); /* the application must not find our failures there */
    return failure ? NULL : work.adapter;
}

static void audit(void)
{
    mt_audit(recorded_mpi);
}

static void attach(const void *mpi)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static mt_loader loader = {.remark = mt_remark, .take_remark = mt_remark_take, .audit = audit};
    pthread_mutex_lock(&lock);
    if (!recorded_mpi && refused_mpi != mpi) {
        mt_process_begin(); /* another library's constructor may run before ours */
        mt_no_mpi_warning_cancel();
        if (mt_role_is_log())
            mt_say_set_stream((mt_stream_id){0}); /* a centre's log is silent */
        loader.standard_error = mt_say_stream();
        adapter = find_adapter(mpi);
        if (adapter)
            adapter->start(&loader);
        *(adapter ? &recorded_mpi : &refused_mpi) = mpi;
    }
    pthread_mutex_unlock(&lock);
}

void *mt_attach_resolve(mt_route *route, void **arguments, const void *return_address)
{
    (void)arguments, (void)return_address;
    if (!recorded_mpi && mt_name_opens_mpi(route->entry.name))
        attach(route->mpi);
    if (route->mpi == recorded_mpi)
        return mt_route_settle(route, adapter->serve(&route->entry));
    if (!recorded_mpi && route->mpi != refused_mpi)
        return route->entry.target; /* MPI has not started yet */
    if (route->mpi != refused_mpi && mt_name_opens_mpi(route->entry.name))
        mt_remark("the program started a second MPI library, whose calls were missed");
    return mt_route_settle(route, route->entry.target);
}
