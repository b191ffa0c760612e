#include "loader/redirect.h"

#include <string.h>

#include "loader/attach.h"
#include "loader/names.h"
#include "loader/remarks.h"

static bool is_part_of_mpi(const mt_library *library)
{
    return library->role == MT_ROLE_MPI || library->role == MT_ROLE_FORTRAN_BINDING;
}

/* Which of two definitions a library gets depends on RTLD_DEEPBIND, which cannot be asked. It makes
 * no difference to the application if they lead to the same MPI. */
static bool may_stand_for(mt_library *global, mt_library *own)
{
    return global == own || (mt_library_is_tool(global) && is_part_of_mpi(own)) ||
           (mt_library_is_tool(own) && (is_part_of_mpi(global) || mt_library_is_tool(global)));
}

void *mt_redirect_predict(mt_libraries all, mt_library *user, const char *name,
                          mt_global_finder *find_global, void *context)
{
    mt_library *first = mt_library_next_with(all, all.rows, name);
    if (!first || first == all.rows || !mt_library_next_with(all, first + 1, name))
        return first ? mt_module_function(&first->module, name) : NULL;
    mt_library *global = mt_library_at(all, find_global(name, context));
    /* The program's PLT stands for a function whose address the program takes. */
    global = global == all.rows ? first : global;
    mt_library *own = user == all.rows ? global : mt_library_needed_with(all, user, name);
    if (global && own && !may_stand_for(global, own))
        return NULL;
    mt_library *chosen = global ? global : own;
    return chosen ? mt_module_function(&chosen->module, name) : NULL;
}

static bool is_name(const char *name, const void *wanted)
{
    return !strcmp(name, wanted);
}

static bool is_lookup_or(const char *name, const void *wanted)
{
    return is_name(name, wanted) || is_name(name, "dlsym");
}

/* As when the program's own MPI_Recv is a loop of PMPI_Test. */
static bool is_made_of_other_calls(const char *name, const void *program)
{
    char twin[MT_MPI_NAME_SIZE];
    return mt_name_is_mpi(name) && mt_name_is_c(name) && !mt_name_is_profiling(name) &&
           !mt_name_opens_mpi(name) &&
           !mt_module_imports(program, is_lookup_or, mt_name_profiling(name, twin));
}

/* The program reaches its own MPI_ functions with no slot in between, so those calls are taken
 * where they go on. Its other PMPI_ calls are meant to pass tools by. */
static bool takes_profiling_call(const mt_library *program, const char *name)
{
    bool is_own = mt_module_function(&program->module, mt_name_plain(name)) ||
                  mt_module_exports(&program->module, is_made_of_other_calls, &program->module);
    if (is_own)
        mt_remark("%s defines MPI functions of its own; the calls that those pass on to MPI are "
                  "recorded",
                  mt_library_name(program));
    return is_own || mt_name_opens_mpi(name) || mt_name_closes_mpi(name);
}

/* Such a tool may go from its Fortran routine straight to PMPI_X, and so pass the C wrapper by. */
static bool has_fortran_routine(const mt_library *user, const char *name)
{
    char routine[MT_MPI_NAME_SIZE];
    if (user->role != MT_ROLE_LIBRARY || !mt_name_is_profiling(name))
        return false;
    mt_name_stem(name, routine);
    return mt_module_function(&user->module, strcat(routine, "_"));
}

static bool takes_c_call(const mt_library *user, const char *name, mt_library *owner)
{
    if (owner->role != MT_ROLE_MPI && !mt_library_is_tool(owner))
        return false;
    return mt_library_calls_for_application(user, name) || has_fortran_routine(user, name) ||
           (user->role == MT_ROLE_PROGRAM && takes_profiling_call(user, name));
}

static bool takes_fortran_call(const mt_library *user, const char *name, mt_library *owner)
{
    /* Predefined callbacks, such as MPI_COMM_DUP_FN, are known to MPI by their addresses. */
    if (user->role == MT_ROLE_FORTRAN_BINDING || mt_name_is_profiling(name) ||
        strstr(name, "_fn") || strstr(name, "_FN"))
        return false;
    return owner->role == MT_ROLE_FORTRAN_BINDING ||
           (name[strlen(name) - 1] == '_' && user != owner && mt_library_is_tool(owner));
}

/* A tool or a binding need not be linked to the MPI that it calls. */
static mt_library *mpi_behind(mt_libraries all, mt_library *user, mt_library *owner)
{
    mt_library *mpi = mt_library_next_with(all, all.rows, MT_MPI_MARK);
    if (!mpi || !mt_library_next_with(all, mpi + 1, MT_MPI_MARK))
        return mpi;
    mt_library *needed =
        mt_library_needed_with(all, is_part_of_mpi(owner) ? owner : user, MT_MPI_MARK);
    return needed ? needed : mpi;
}

void *mt_redirect(mt_libraries all, mt_library *user, const char *name, void *target)
{
    char twin[MT_MPI_NAME_SIZE];
    bool is_c = mt_name_is_c(name);
    mt_library *owner = mt_library_at(all, target);
    if (!owner || mt_module_function(&owner->module, name) != target ||
        !(is_c ? takes_c_call : takes_fortran_call)(user, name, owner))
        return target;
    mt_library *mpi = mpi_behind(all, user, owner);
    if (!mpi || (is_c && !mt_module_function(&mpi->module, mt_name_profiling(name, twin))))
        return target;
    void *stub = mt_route_stub(
        &(mt_route){.entry = {name, target, is_part_of_mpi(owner) ? NULL : mt_library_name(owner),
                              has_fortran_routine(user, name)},
                    .mpi = mt_module_function(&mpi->module, MT_MPI_MARK),
                    .resolve = mt_attach_resolve});
    return stub ? stub : target;
}
