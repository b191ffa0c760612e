/* The sizes of datatypes, kept from MPI_Type_commit to MPI_Type_free. */
#ifndef MT_ADAPTER_TRACK_DATATYPE_H
#define MT_ADAPTER_TRACK_DATATYPE_H

#include "adapter/mpi_api.h"
#include "adapter/track/handle_map.h"

#pragma GCC visibility push(hidden)

typedef struct {
    mt_handle_node node;
    int64_t bytes;
} mt_datatype;

extern mt_handle_map mt_datatypes;

bool mt_datatypes_start(void);

/* Asks MPI, so only for a type that it has just accepted. Returns the size. */
int64_t mt_datatype_learn(MPI_Datatype type);

/* Before the type is freed: from then on another thread may get the same handle. */
void mt_datatype_forget(const MPI_Datatype *type);

MT_INLINE const mt_datatype *mt_datatype_find(MPI_Datatype type)
{
    return mt_handle_map_find(&mt_datatypes, MT_HANDLE(type));
}

#pragma GCC visibility pop

#endif
