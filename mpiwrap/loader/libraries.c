#include "loader/libraries.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "loader/adapter_api.h"
#include "loader/names.h"

typedef struct {
    void (*work)(mt_libraries all, void *context);
    void *context;
    MT_ARRAY(mt_library) found;
} visit;

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

static bool is_fortran_binding(const mt_module *module)
{
    static const char *const marks[] = {"pmpi_init_", "pmpi_init",      "pmpi_init__",
                                        "PMPI_INIT",  "pmpi_init_f08_", "pmpir_init_f08_"};
    for (size_t i = 0; i < MT_COUNT(marks); i++)
        if (mt_module_function(module, marks[i]))
            return true;
    return false;
}

static mt_library_role role_of(const mt_module *module)
{
    const char *name = basename(module->path);
    if (mt_module_holds(module, role_of) || mt_module_variable(module, MT_ADAPTER_SYMBOL))
        return MT_ROLE_OURS;
    if (mt_module_function(module, MT_MPI_MARK))
        return MT_ROLE_MPI;
    if (starts_with(name, "mca_") || starts_with(name, "libmca_"))
        return MT_ROLE_MPI_PLUGIN;
    if (!*name)
        return MT_ROLE_PROGRAM;
    return is_fortran_binding(module) ? MT_ROLE_FORTRAN_BINDING : MT_ROLE_LIBRARY;
}

/* MPICH can be built with the MPI_ names in libmpi and all else in libpmpi. */
static void join_split_mpi(mt_libraries all, const mt_library *mpi)
{
    const char *name = mt_module_soname(&mpi->module);
    for (size_t i = 0; starts_with(name, "libpmpi") && i < all.count; i++) {
        const char *other = mt_module_soname(&all.rows[i].module);
        if (starts_with(other, "lib") && !strcmp(other + strlen("lib"), name + strlen("libp")))
            all.rows[i].role = MT_ROLE_MPI;
    }
}

static int add_library(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    mt_library *library = mt_array_push(&((visit *)data)->found);
    if (!library)
        return -1;
    library->module = mt_module_read(info);
    library->role = role_of(&library->module);
    return 0;
}

/* dl_iterate_phdr holds a recursive lock on the list of modules while it calls this. */
static int visit_locked(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)info, (void)size;
    visit *own = data;
    if (dl_iterate_phdr(add_library, own) != 0)
        return -1;
    mt_libraries all = {own->found.rows, own->found.count};
    for (size_t i = 0; i < all.count; i++)
        if (all.rows[i].role == MT_ROLE_MPI)
            join_split_mpi(all, &all.rows[i]);
    own->work(all, own->context);
    return 1;
}

bool mt_libraries_visit(void (*work)(mt_libraries all, void *context), void *context)
{
    visit own = {.work = work, .context = context};
    bool done = dl_iterate_phdr(visit_locked, &own) == 1;
    free(own.found.rows);
    return done;
}

mt_library *mt_library_at(mt_libraries all, const void *address)
{
    for (size_t i = 0; i < all.count; i++)
        if (mt_module_holds(&all.rows[i].module, address))
            return &all.rows[i];
    return NULL;
}

mt_library *mt_library_next_with(mt_libraries all, const mt_library *start, const char *function)
{
    for (size_t i = (size_t)(start - all.rows); i < all.count; i++)
        if (mt_module_function(&all.rows[i].module, function))
            return &all.rows[i];
    return NULL;
}

static bool is_known_as(const mt_module *module, const char *needed)
{
    if (strchr(needed, '/'))
        return !strcmp(module->path, needed);
    return !strcmp(mt_module_soname(module), needed) || !strcmp(basename(module->path), needed);
}

static size_t index_by_name(mt_libraries all, const char *needed)
{
    size_t i = 0;
    while (i < all.count && !is_known_as(&all.rows[i].module, needed))
        i++;
    return i;
}

/* Breadth first, as the dynamic linker searches. */
mt_library *mt_library_needed_with(mt_libraries all, mt_library *library, const char *function)
{
    struct {
        mt_library *queued;
        bool is_seen;
    } *rows = calloc(all.count, sizeof *rows);
    if (!rows)
        return NULL;
    mt_library *found = NULL;
    rows[0].queued = library;
    rows[library - all.rows].is_seen = true;
    for (size_t done = 0, queued = 1; done < queued && !found; done++) {
        const mt_module *module = &rows[done].queued->module;
        if (mt_module_function(module, function))
            found = rows[done].queued;
        const char *needed;
        for (size_t n = 0; !found && (needed = mt_module_needed(module, n)); n++) {
            size_t i = index_by_name(all, needed);
            if (i < all.count && !rows[i].is_seen) {
                rows[i].is_seen = true;
                rows[queued++].queued = &all.rows[i];
            }
        }
    }
    free(rows);
    return found;
}

static bool is_profiling_name(const char *name, const void *unused)
{
    (void)unused;
    return mt_name_is_mpi(name) && mt_name_is_profiling(name);
}

static bool is_lookup(const char *name, const void *unused)
{
    (void)unused;
    return !strcmp(name, "dlsym") || !strcmp(name, "dlvsym");
}

/* Some tools look up the next definition by name. So do translators, but those define everything.
 */
static bool passes_calls_on(const mt_module *module)
{
    return mt_module_imports(module, is_profiling_name, NULL) ||
           (mt_module_imports(module, is_lookup, NULL) &&
            !mt_module_function(module, "MPI_Get_library_version"));
}

bool mt_library_is_tool(mt_library *library)
{
    if (library->tool_test == MT_UNTESTED)
        library->tool_test = library->role == MT_ROLE_LIBRARY && passes_calls_on(&library->module)
                                 ? MT_TOOL
                                 : MT_NO_TOOL;
    return library->tool_test == MT_TOOL;
}

bool mt_library_is_mpi_user(const mt_library *library)
{
    return library->role == MT_ROLE_PROGRAM || library->role == MT_ROLE_LIBRARY ||
           library->role == MT_ROLE_FORTRAN_BINDING;
}

bool mt_library_calls_for_application(const mt_library *library, const char *function)
{
    if (library->role == MT_ROLE_FORTRAN_BINDING)
        return !strstr(function, "_f2c") && !strstr(function, "_c2f");
    return !mt_name_is_profiling(function);
}

const char *mt_library_name(const mt_library *library)
{
    return *library->module.path ? basename(library->module.path) : program_invocation_short_name;
}
