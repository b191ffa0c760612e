/* The functions that make requests or communicators in only one of Open MPI 4 and 5. With these
 * declarations an adapter that was built from either follows the messages of both. */
#ifndef MT_ADAPTER_OPEN_MPI_FAMILY_H
#define MT_ADAPTER_OPEN_MPI_FAMILY_H

#include <mpi.h>

#define MT_DECLARE(function, ...)                                                                  \
    int function(__VA_ARGS__);                                                                     \
    int P##function(__VA_ARGS__)

#define MT_SENT const void *, int, MPI_Datatype
#define MT_RECEIVED void *, int, MPI_Datatype

#ifndef MPI_SESSION_NULL

typedef struct ompi_instance_t *MPI_Session;
extern struct ompi_predefined_instance_t ompi_mpi_instance_null;
#define MPI_SESSION_NULL OMPI_PREDEFINED_GLOBAL(MPI_Session, ompi_mpi_instance_null)

MT_DECLARE(MPI_Session_init, MPI_Info, MPI_Errhandler, MPI_Session *);
MT_DECLARE(MPI_Session_finalize, MPI_Session *);
MT_DECLARE(MPI_Group_from_session_pset, MPI_Session, const char *, MPI_Group *);
MT_DECLARE(MPI_Comm_create_from_group, MPI_Group, const char *, MPI_Info, MPI_Errhandler,
           MPI_Comm *);
MT_DECLARE(MPI_Intercomm_create_from_groups, MPI_Group, int, MPI_Group, int, const char *, MPI_Info,
           MPI_Errhandler, MPI_Comm *);
MT_DECLARE(MPI_Comm_idup_with_info, MPI_Comm, MPI_Info, MPI_Comm *, MPI_Request *);
MT_DECLARE(MPI_Isendrecv, MT_SENT, int, int, MT_RECEIVED, int, int, MPI_Comm, MPI_Request *);
MT_DECLARE(MPI_Isendrecv_replace, MT_RECEIVED, int, int, int, int, MPI_Comm, MPI_Request *);
MT_DECLARE(MPI_Psend_init, const void *, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info,
           MPI_Request *);
MT_DECLARE(MPI_Precv_init, void *, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info,
           MPI_Request *);
MT_DECLARE(MPI_Pready, int, MPI_Request);
MT_DECLARE(MPI_Pready_range, int, int, MPI_Request);
MT_DECLARE(MPI_Pready_list, int, int *, MPI_Request);
MT_DECLARE(MPI_Parrived, MPI_Request, int, int *);

#endif

/* Persistent collectives are an extension in Open MPI 4, and standard in 5. */
#if OMPI_MAJOR_VERSION < 5
#define MT_DECLARE_PERSISTENT(name, ...)                                                           \
    MT_DECLARE(MPI_##name##_init, __VA_ARGS__, MPI_Info, MPI_Request *)
#else
#define MT_DECLARE_PERSISTENT(name, ...)                                                           \
    MT_DECLARE(MPIX_##name##_init, __VA_ARGS__, MPI_Info, MPI_Request *)
#endif

#define MT_SENT_V const void *, const int *, const int *
#define MT_RECEIVED_V void *, const int *, const int *
#define MT_REDUCED const void *, void *, int, MPI_Datatype, MPI_Op

MT_DECLARE_PERSISTENT(Barrier, MPI_Comm);
MT_DECLARE_PERSISTENT(Bcast, MT_RECEIVED, int, MPI_Comm);
MT_DECLARE_PERSISTENT(Gather, MT_SENT, MT_RECEIVED, int, MPI_Comm);
MT_DECLARE_PERSISTENT(Gatherv, MT_SENT, MT_RECEIVED_V, MPI_Datatype, int, MPI_Comm);
MT_DECLARE_PERSISTENT(Scatter, MT_SENT, MT_RECEIVED, int, MPI_Comm);
MT_DECLARE_PERSISTENT(Scatterv, MT_SENT_V, MPI_Datatype, MT_RECEIVED, int, MPI_Comm);
MT_DECLARE_PERSISTENT(Allgather, MT_SENT, MT_RECEIVED, MPI_Comm);
MT_DECLARE_PERSISTENT(Allgatherv, MT_SENT, MT_RECEIVED_V, MPI_Datatype, MPI_Comm);
MT_DECLARE_PERSISTENT(Alltoall, MT_SENT, MT_RECEIVED, MPI_Comm);
MT_DECLARE_PERSISTENT(Alltoallv, MT_SENT_V, MPI_Datatype, MT_RECEIVED_V, MPI_Datatype, MPI_Comm);
MT_DECLARE_PERSISTENT(Alltoallw, MT_SENT_V, const MPI_Datatype *, MT_RECEIVED_V,
                      const MPI_Datatype *, MPI_Comm);
MT_DECLARE_PERSISTENT(Reduce, MT_REDUCED, int, MPI_Comm);
MT_DECLARE_PERSISTENT(Allreduce, MT_REDUCED, MPI_Comm);
MT_DECLARE_PERSISTENT(Scan, MT_REDUCED, MPI_Comm);
MT_DECLARE_PERSISTENT(Exscan, MT_REDUCED, MPI_Comm);
MT_DECLARE_PERSISTENT(Reduce_scatter_block, MT_REDUCED, MPI_Comm);
MT_DECLARE_PERSISTENT(Reduce_scatter, const void *, void *, const int *, MPI_Datatype, MPI_Op,
                      MPI_Comm);
MT_DECLARE_PERSISTENT(Neighbor_allgather, MT_SENT, MT_RECEIVED, MPI_Comm);
MT_DECLARE_PERSISTENT(Neighbor_allgatherv, MT_SENT, MT_RECEIVED_V, MPI_Datatype, MPI_Comm);
MT_DECLARE_PERSISTENT(Neighbor_alltoall, MT_SENT, MT_RECEIVED, MPI_Comm);
MT_DECLARE_PERSISTENT(Neighbor_alltoallv, MT_SENT_V, MPI_Datatype, MT_RECEIVED_V, MPI_Datatype,
                      MPI_Comm);
MT_DECLARE_PERSISTENT(Neighbor_alltoallw, const void *, const int *, const MPI_Aint *,
                      const MPI_Datatype *, void *, const int *, const MPI_Aint *,
                      const MPI_Datatype *, MPI_Comm);

#endif
