/* The modules of a process that has an MPI library, and what each is to MPI. */
#ifndef MT_LOADER_LIBRARIES_H
#define MT_LOADER_LIBRARIES_H

#include "loader/module.h"

/* Every MPI library defines this. Tools and serial stubs do not. */
#define MT_MPI_MARK "PMPI_Get_version"

typedef enum {
    MT_ROLE_PROGRAM,
    MT_ROLE_LIBRARY, /* of the application's, or another PMPI tool */
    MT_ROLE_MPI,
    MT_ROLE_MPI_PLUGIN,
    MT_ROLE_FORTRAN_BINDING,
    MT_ROLE_OURS,
} mt_library_role;

typedef struct {
    mt_module module;
    mt_library_role role;
    enum { MT_UNTESTED, MT_NO_TOOL, MT_TOOL } tool_test;
} mt_library;

typedef struct {
    mt_library *rows; /* in the order of loading, so the program is first */
    size_t count;
} mt_libraries;

/* Calls `work` unless memory is short. Meanwhile no module comes or goes and no other thread is in
 * here; so `work` must not call the dynamic linker, unless the thread is inside that already. */
bool mt_libraries_visit(void (*work)(mt_libraries all, void *context), void *context);

/* NULL if the address is in none. */
mt_library *mt_library_at(mt_libraries all, const void *address);

/* The first to define the function, among those from `start` on. */
mt_library *mt_library_next_with(mt_libraries all, const mt_library *start, const char *function);

/* The first to define it among `library` and those that it needs. */
mt_library *mt_library_needed_with(mt_libraries all, mt_library *library, const char *function);

/* For a library that defines some of MPI's functions: whether it passes the calls on to the real
 * MPI, as a PMPI tool does. A serial stub or an ABI translator has handles of its own. */
bool mt_library_is_tool(mt_library *library);

/* Whether its calls to MPI may be the application's. */
bool mt_library_is_mpi_user(const mt_library *library);

/* For such a library and a C function: whether its calls are. Those of the profiling interface are
 * meant to pass tools by, except a binding's; but that converts handles for itself. */
bool mt_library_calls_for_application(const mt_library *library, const char *function);

/* For messages. */
const char *mt_library_name(const mt_library *library);

#endif
