/* The stubs that stand in the application's slots in place of functions. */
#ifndef MT_LOADER_ROUTES_H
#define MT_LOADER_ROUTES_H

#include "loader/adapter_api.h"

typedef struct mt_route mt_route;

/* Says where one call goes on, and may change its first arguments. errno is kept around it. */
typedef void *mt_resolver(mt_route *route, void **arguments, const void *return_address);

struct mt_route {
    mt_entry entry;
    const void *mpi; /* the MT_MPI_MARK of the library that the call ends in */
    mt_resolver *resolve;
    void **shortcut;
};

/* The stub for this entry, which is the same each time; NULL if there is none left. The
 * texts are copied. Call it from mt_libraries_visit. */
void *mt_route_stub(const mt_route *wanted);

/* When the route settles, this slot skips its stub. The slot must last, and stay writable. */
void mt_route_add_shortcut(void *stub, void **slot);

/* From now on the stub jumps straight to `code`, which is returned. */
void *mt_route_settle(mt_route *route, void *code);

/* For stubs.S. */
void *mt_route_resolve(unsigned index, void **arguments, const void *return_address);

#endif
