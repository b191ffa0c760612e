#include "loader/lookup.h"

#include <dlfcn.h>

#include "loader/names.h"
#include "loader/redirect.h"
#include "loader/routes.h"

typedef struct {
    void *handle;
    const char *name;
    const void *caller;
    void *found; /* by our own dlsym, which has not the caller's scope */
    void *stub;
} lookup;

static void *found_before(const char *name, void *context)
{
    (void)name;
    return ((lookup *)context)->found;
}

static void *find_as_caller(mt_libraries all, mt_library *caller, lookup *asked)
{
    if (asked->handle == RTLD_DEFAULT)
        return asked->found || mt_library_needed_with(all, caller, asked->name)
                   ? mt_redirect_predict(all, caller, asked->name, found_before, asked)
                   : NULL;
    if (asked->handle != RTLD_NEXT)
        return asked->found;
    /* Only for the global definition is the next one sure to be the next that was loaded. */
    bool is_global = caller == all.rows || mt_module_holds(&caller->module, asked->found);
    mt_library *next = is_global ? mt_library_next_with(all, caller + 1, asked->name) : NULL;
    return next ? mt_module_function(&next->module, asked->name) : NULL;
}

static void choose_stub(mt_libraries all, void *context)
{
    lookup *asked = context;
    mt_library *caller = mt_library_at(all, asked->caller);
    caller = caller ? caller : all.rows; /* code that was made at run time */
    /* A tool asks where to pass on a call, which we have seen before it. */
    if (mt_module_function(&caller->module, mt_name_plain(asked->name)) &&
        mt_library_is_tool(caller))
        return;
    void *target = find_as_caller(all, caller, asked);
    void *chosen = target ? mt_redirect(all, caller, asked->name, target) : NULL;
    asked->stub = chosen != target ? chosen : NULL;
}

static void *first_argument(void *argument)
{
    return argument;
}

/* dlsym's answer depends on its return address, so it is jumped to and not called. */
static void *resolve(mt_route *route, void **arguments, const void *return_address)
{
    lookup asked = {.handle = arguments[0], .name = arguments[1], .caller = return_address};
    if (!mt_name_is_mpi(asked.name))
        return route->entry.target;
    asked.found = dlsym(asked.handle == RTLD_NEXT ? RTLD_DEFAULT : asked.handle, asked.name);
    mt_libraries_visit(choose_stub, &asked);
    if (!asked.stub)
        return route->entry.target;
    dlerror();
    arguments[0] = asked.stub;
    return first_argument;
}

void *mt_lookup_stub(void)
{
    return mt_route_stub(
        &(mt_route){.entry = {.name = "dlsym", .target = dlsym}, .resolve = resolve});
}
