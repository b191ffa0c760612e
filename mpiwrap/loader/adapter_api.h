/* What the loader asks of an adapter: lib/mpitally/ABI.so, which holds the wrappers for one ABI of
 * MPI and the runtime. It links no MPI; the loader points its weak references at the running one.
 */
#ifndef MT_LOADER_ADAPTER_API_H
#define MT_LOADER_ADAPTER_API_H

#include "base/error.h"

/* A function that the application imports. The texts last. */
typedef struct {
    const char *name;  /* as imported: MPI_Send, PMPI_Send, mpi_send_f08_ */
    void *target;      /* what the application would call without us */
    const char *tool;  /* the other PMPI tool that `target` is in, or NULL */
    bool is_from_tool; /* the PMPI_ call of a tool that has a Fortran routine for the function */
} mt_entry;

typedef struct {
    mt_stream_id standard_error;
    /* What the report should say; see remarks.h. */
    void (*remark)(const char *format, ...) MT_PRINTF(1);
    const char *(*take_remark)(void);
    void (*audit)(void); /* remarks on calls that were missed */
} mt_loader;

typedef struct {
    void (*start)(const mt_loader *loader);
    /* At an entry's first call, on any thread: the code that is to get its calls from now on. */
    void *(*serve)(const mt_entry *entry);
} mt_adapter_api;

#define MT_ADAPTER_SYMBOL "mt_adapter"
extern const mt_adapter_api mt_adapter;

#endif
