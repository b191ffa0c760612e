/* Looks at modules as they are loaded. Once one of them is an MPI library, their references to MPI
 * are pointed at stubs. libmpitally.so exports none of MPI's functions itself, so the application
 * finds exactly those that it would find without us. */
#include "loader/arrivals.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "base/role.h"
#include "loader/annotations.h"
#include "loader/lookup.h"
#include "loader/names.h"
#include "loader/no_mpi_warning.h"
#include "loader/process.h"
#include "loader/redirect.h"
#include "loader/routes.h"

/* Modules are counted as they come, and join the end of the list. */
static unsigned long long loads_seen;
static bool has_mpi;
static mt_module_watcher *watcher;

typedef struct {
    unsigned long long loads;
    bool has_mpi;
} survey;

typedef struct {
    mt_libraries all;
    mt_library *user;
} importer;

static void *find_global(const char *name, void *unused)
{
    (void)unused;
    void *address = dlsym(RTLD_DEFAULT, name);
    dlerror();
    return address;
}

/* If the program takes dlsym's address, ours leads through its slot, which must then stay. */
static void *choose_dlsym(const mt_import *import, const mt_module *user)
{
    bool is_usual = import->is_unbound || import->address == dlsym;
    void *stub = is_usual && !mt_module_holds(user, dlsym) ? mt_lookup_stub() : NULL;
    return stub ? stub : import->address;
}

static void *choose(const mt_import *import, void *context)
{
    const importer *at = context;
    if (*import->name == 'd' && !strcmp(import->name, "dlsym"))
        return choose_dlsym(import, &at->user->module);
    if (*import->name == 'g' && !strcmp(import->name, "getenv"))
        return mt_annotations_choose_getenv(import, &at->user->module);
    if (!mt_name_is_mpi(import->name))
        return import->address;
    void *target = import->is_unbound
                       ? mt_redirect_predict(at->all, at->user, import->name, find_global, NULL)
                       : import->address;
    void *chosen = target ? mt_redirect(at->all, at->user, import->name, target) : NULL;
    if (chosen == target)
        return import->address;
    if (at->user->role == MT_ROLE_PROGRAM && import->open_slot) /* which is never unloaded */
        mt_route_add_shortcut(chosen, import->open_slot);
    return chosen;
}

static void redirect_new(mt_libraries all, void *context)
{
    unsigned long long loads = ((survey *)context)->loads, new_count = loads - loads_seen;
    size_t first = new_count < all.count ? all.count - new_count : 0;
    for (size_t i = first; i < all.count && watcher; i++)
        watcher(&all.rows[i].module);
    /* Older modules may be waiting for a new MPI, with references that are not bound yet. */
    for (size_t i = first; i < all.count && first; i++)
        if (all.rows[i].role == MT_ROLE_MPI)
            first = 0;
    has_mpi = true;
    loads_seen = loads;
    for (mt_library *user = all.rows + first; user < all.rows + all.count; user++)
        if (mt_library_is_mpi_user(user))
            mt_module_rebind(&user->module, choose, &(importer){all, user});
}

static void show_all(mt_libraries all, void *context)
{
    watcher = *(mt_module_watcher **)context;
    for (size_t i = 0; i < all.count; i++)
        watcher(&all.rows[i].module);
}

void mt_process_watch_modules(mt_module_watcher *watch)
{
    mt_libraries_visit(show_all, &watch);
}

static int look_for_mpi(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    survey *found = context;
    found->loads = info->dlpi_adds;
    if (found->loads == loads_seen)
        return 1;
    mt_module module = mt_module_read(info);
    return found->has_mpi = has_mpi || mt_module_function(&module, MT_MPI_MARK);
}

/* The start-up code of every module calls this, if it exists, for gprof's sake. That is the one
 * moment at which new modules are relocated, none of their constructors has run, and no other
 * thread is loading any. Standing in front of dlopen would be later, and break its RUNPATH. */
void __gmon_start__(void);
void __gmon_start__(void)
{
    if (mt_role_is_disabled())
        return;
    int saved_errno = errno;
    survey found = {0};
    dl_iterate_phdr(look_for_mpi, &found);
    if (found.has_mpi)
        mt_libraries_visit(redirect_new, &found);
    else
        loads_seen = found.loads;
    errno = saved_errno;
}

static void watch_arrivals(void) __attribute__((alias("__gmon_start__")));

/* A centre's library and a user's may both be preloaded. The first takes every call. */
static bool is_second_copy(void)
{
    Dl_info own, first;
    void *function = find_global("mt_process_attach", NULL);
    return function && dladdr(&has_mpi, &own) && dladdr(function, &first) &&
           own.dli_fbase != first.dli_fbase;
}

__attribute__((constructor)) static void begin(void)
{
    int saved_errno = errno;
    if (is_second_copy()) {
        errno = saved_errno;
        return;
    }
    watch_arrivals(); /* a program that was built with -pg has a __gmon_start__ of its own */
    mt_process_begin();
    if (!mt_role_is_disabled())
        mt_no_mpi_warning_arm();
    errno = saved_errno;
}
