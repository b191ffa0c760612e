#include "adapter/track/datatype.h"

mt_handle_map mt_datatypes = MT_HANDLE_MAP(mt_datatype);

bool mt_datatypes_start(void)
{
    if (!mt_handle_map_start(&mt_datatypes))
        return false;
    /* Others are learnt after their first use. These have a size even if that call hangs. */
    const MPI_Datatype common[] = {MPI_BYTE,      MPI_CHAR,   MPI_INT,     MPI_UNSIGNED,
                                   MPI_LONG,      MPI_FLOAT,  MPI_DOUBLE,  MPI_UNSIGNED_LONG,
                                   MPI_LONG_LONG, MPI_PACKED, MPI_INT64_T, MPI_UINT64_T,
                                   MPI_INT32_T};
    for (size_t i = 0; i < sizeof common / sizeof(MPI_Datatype); i++)
        mt_datatype_learn(common[i]);
    return true;
}

int64_t mt_datatype_learn(MPI_Datatype type)
{
    MPI_Count bytes;
    if (type == MPI_DATATYPE_NULL || PMPI_Type_size_x(type, &bytes) != MPI_SUCCESS || bytes < 0)
        return 0;
    pthread_mutex_lock(&mt_datatypes.lock);
    mt_datatype *known = mt_handle_map_peek(&mt_datatypes, MT_HANDLE(type));
    if (!known && (known = mt_handle_map_new(&mt_datatypes))) {
        known->bytes = bytes;
        mt_handle_map_insert(&mt_datatypes, &known->node, MT_HANDLE(type));
    } else if (known && known->bytes != bytes) {
        known->bytes = bytes; /* the handle was freed behind the wrappers' back */
    }
    pthread_mutex_unlock(&mt_datatypes.lock);
    return bytes;
}

void mt_datatype_forget(const MPI_Datatype *type)
{
    if (!type)
        return;
    pthread_mutex_lock(&mt_datatypes.lock);
    mt_datatype *known = mt_handle_map_peek(&mt_datatypes, MT_HANDLE(*type));
    if (known)
        mt_handle_map_remove(&mt_datatypes, &known->node);
    pthread_mutex_unlock(&mt_datatypes.lock);
}
