#include "loader/audit.h"

#include "loader/libraries.h"
#include "loader/names.h"
#include "loader/remarks.h"

typedef struct {
    const mt_library *mpi, *user;
    const char *missed;
} audit;

static void *check_import(const mt_import *import, void *context)
{
    audit *own = context;
    char twin[MT_MPI_NAME_SIZE];
    if (mt_name_is_mpi(import->name) && mt_name_is_c(import->name) &&
        mt_library_calls_for_application(own->user, import->name) && import->address &&
        import->address == mt_module_function(&own->mpi->module, import->name) &&
        mt_module_function(&own->mpi->module, mt_name_profiling(import->name, twin)))
        own->missed = import->name;
    return import->address;
}

static void check_libraries(mt_libraries all, void *address)
{
    const mt_library *mpi = mt_library_at(all, address);
    for (const mt_library *user = all.rows; mpi && user < all.rows + all.count; user++) {
        audit own = {mpi, user, NULL};
        if (mt_library_is_mpi_user(user))
            mt_module_rebind(&user->module, check_import, &own);
        if (own.missed)
            mt_remark("calls from %s were missed, such as %s: they could not be redirected",
                      mt_library_name(user), mt_name_plain(own.missed));
    }
}

void mt_audit(const void *mpi)
{
    mt_libraries_visit(check_libraries, (void *)mpi);
}
