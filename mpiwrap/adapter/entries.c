#include "adapter/entries.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "adapter/functions.h"
#include "adapter/shim.h"
#include "loader/names.h"
#include "runtime/call.h"
#include "runtime/spool/define.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const mt_loader *loader;
static bool may_note;

void mt_entries_start(const mt_loader *given)
{
    loader = given;
}

static int compare_name(const void *name, const void *function)
{
    return strcmp(name, ((const mt_function *)function)->name);
}

/* The C name of a Fortran routine has capitals up to the first letter after its prefix. */
static mt_function *find_function(const char *name)
{
    char stem[MT_MPI_NAME_SIZE];
    if (mt_name_is_c(name)) {
        name = mt_name_plain(name);
    } else {
        name = mt_name_stem(name, stem);
        for (char *c = stem, *last = strchrnul(stem, '_') + 1; *c && c <= last; c++)
            *c = (char)(*c >= 'a' && *c <= 'z' ? *c - 'a' + 'A' : *c);
    }
    mt_function *found =
        bsearch(name, mt_functions, mt_function_count, sizeof *found, compare_name);
    return found && found->wrapper && *found->next ? found : NULL;
}

/* ---- A function whose calls do not all go on to one place. Open MPI's Fortran bindings, for one,
 * pass by a tool that gets the calls from C, and which may have seen them in Fortran already. ----
 */

static _Thread_local const mt_shim *exception;

static mt_argument enter_as_exception(MT_ARGUMENTS(mt_argument), const mt_shim *shim,
                                      const void *address)
{
    (void)address;
    exception = shim;
    mt_argument result = ((mt_any_function *)((mt_function *)shim->data)->wrapper)(MT_ARGUMENTS());
    exception = NULL;
    return result;
}

static mt_argument go_on(MT_ARGUMENTS(mt_argument), const mt_shim *shim, const void *address)
{
    (void)address;
    bool is_exception = exception && exception->data == shim->data;
    mt_any_function *next = is_exception ? exception->target : shim->target;
    exception = is_exception ? NULL : exception;
    return next(MT_ARGUMENTS());
}

static void *serve_as_exception(mt_function *function, const mt_entry *entry, void *next)
{
    if (mt_shim_returns_double(function->name))
        return mt_shim_create_recording(function->name, next);
    void *choosing = *function->next != function->usual_next
                         ? *function->next
                         : mt_shim_create((mt_shim){go_on, NULL, function->usual_next, function});
    void *entering = mt_shim_create((mt_shim){enter_as_exception, NULL, next, function});
    if (!choosing || !entering) {
        loader->remark("some calls of %s were missed: there are too many kinds", function->name);
        return entry->target;
    }
    __atomic_store_n(function->next, choosing, __ATOMIC_RELEASE);
    /* A binding's call is inside a shim already, which has the call site. */
    return mt_name_is_profiling(entry->name) ? entering
                                             : mt_shim_create_recording(function->name, entering);
}

static void *serve_wrapped(mt_function *function, const mt_entry *entry)
{
    if (!function->in_library)
        function->in_library = *function->next;
    void *next = entry->tool ? entry->target : function->in_library;
    if (!function->usual_next) {
        function->usual_next = next;
        if (*function->next != next)
            __atomic_store_n(function->next, next, __ATOMIC_RELEASE);
    }
    return next == function->usual_next ? function->wrapper
                                        : serve_as_exception(function, entry, next);
}

/* ---- A tool's call of PMPI_X. If it came from C, the wrapper has seen it on its way in. ---- */

static mt_argument enter_if_from_fortran(MT_ARGUMENTS(mt_argument), const mt_shim *shim,
                                         const void *address)
{
    (void)address;
    const char *awaited = mt_own_call ? mt_own_call->adoptable : NULL;
    mt_any_function *next = awaited == shim->name ? shim->data : shim->target;
    return next(MT_ARGUMENTS());
}

static void *serve_from_tool(mt_function *function, const mt_entry *entry)
{
    if (!function || mt_shim_returns_double(function->name))
        return entry->target;
    void *wrapper = serve_wrapped(function, entry);
    if (!strncmp(function->name, "MPI_Init", strlen("MPI_Init")) && mt_name_opens_mpi(entry->name))
        return wrapper; /* which knows whether it is inside itself */
    void *shim =
        mt_shim_create((mt_shim){enter_if_from_fortran, function->name, entry->target, wrapper});
    return shim ? shim : entry->target;
}

static void *serve_unknown(const mt_entry *entry)
{
    const char *name = mt_name_plain(entry->name);
    loader->remark("%s is not in the mpi.h that the adapter was built from, so its calls were only "
                   "counted and timed",
                   name);
    return mt_shim_create_recording(name, entry->target);
}

static void *serve(const mt_entry *entry)
{
    mt_function *function = find_function(entry->name);
    if (entry->tool)
        loader->remark("calls also went through another PMPI tool, %s, whose time counts as MPI's",
                       entry->tool);
    if (entry->is_from_tool)
        return serve_from_tool(function, entry);
    if (mt_name_is_c(entry->name))
        return function ? serve_wrapped(function, entry) : serve_unknown(entry);
    return function ? mt_shim_create_recording(function->name, entry->target) : entry->target;
}

static void write_notes(void)
{
    for (const char *remark; may_note && (remark = loader->take_remark());)
        mt_note("%s", remark);
}

void *mt_entries_serve(const mt_entry *entry)
{
    pthread_mutex_lock(&lock);
    void *code = serve(entry);
    write_notes();
    pthread_mutex_unlock(&lock);
    return code;
}

void mt_entries_write_notes(void)
{
    loader->audit();
    pthread_mutex_lock(&lock);
    may_note = true;
    write_notes();
    pthread_mutex_unlock(&lock);
}
