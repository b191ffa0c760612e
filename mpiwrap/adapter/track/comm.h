/* The live communicators. Windows and files are among them, each with an id of its own, since
 * their collective calls have an order of their own. */
#ifndef MT_ADAPTER_TRACK_COMM_H
#define MT_ADAPTER_TRACK_COMM_H

#include "adapter/track/comm_key.h"
#include "adapter/track/members.h"
#include "adapter/track/neighbors.h"

#pragma GCC visibility push(hidden)

typedef struct {
    mt_handle_node node;
    uint32_t id;
    uint16_t flags;     /* for all its operations */
    int32_t peer_count; /* of the remote group if there is one, else of the local */
    int32_t own_rank;
    mt_rank_map peers;
    mt_members *local, *remote;
    int64_t sequence;     /* collective calls so far: MPI makes the application order them */
    uint64_t paced_words; /* see mt_stream_keep_pace */
    uint64_t key;
    mt_neighbors *neighbors; /* from the first neighbourhood collective on */
    mt_comm_counts made_from_groups, partitioned;
    uint32_t *lanes; /* see mt_comm_partitioned_id; NULL until the first is needed */
} mt_comm;

/* The collective call that made something. `parent` is NULL if it is not known. */
typedef struct {
    mt_comm *parent;
    int64_t sequence;
} mt_comm_origin;

typedef enum {
    MT_JOINED_BY_LEADERS = 1,
    MT_JOINED_BY_GROUPS,
    MT_JOINED_DYNAMICALLY,
    MT_JOINED_UNSEEN,
    MT_JOINED_AT_START,
} mt_joining;

extern mt_handle_map mt_comms;

bool mt_comms_start(void);

/* MPI_COMM_WORLD and MPI_COMM_SELF. */
void mt_comms_add_predefined(int rank, int size);

/* After a constructor has succeeded. All accept MPI_COMM_NULL. */
void mt_comm_add_child(mt_comm_origin origin, MPI_Comm made);
void mt_comm_add_from_group(MPI_Comm parent, int tag, MPI_Comm made);
void mt_comm_add_joined(mt_joining how, uint64_t tag, MPI_Comm made);
void mt_comm_add_named(const char *string_tag, MPI_Comm made);

/* A duplicate, window or file. It asks MPI nothing, as MPI_Comm_idup requires. */
void mt_comm_add_copy(mt_comm_origin origin, uint64_t handle, const char *name);

/* An id for a persistent collective, whose starts are ordered among themselves only. */
uint32_t mt_comm_define_persistent(mt_comm_origin origin, mt_op_kind kind);

/* The id under which a new partitioned request's messages go. Such requests pair up in the order of
 * their making and may then start in any, so the later ones of a channel get ids of their own. */
uint32_t mt_comm_partitioned_id(mt_comm *comm, const mt_op *op);

/* Asks MPI, which has just accepted a neighbourhood collective on `handle`. */
void mt_comm_learn_neighbors(mt_comm *comm, MPI_Comm handle);

/* For a handle that MPI has just accepted, but whose constructor was not seen. NULL on failure. */
mt_comm *mt_comm_adopt(MPI_Comm comm);
mt_comm *mt_comm_adopt_window(MPI_Win window);
mt_comm *mt_comm_adopt_file(MPI_File file);

/* After it has been freed, when another thread may already have replaced it: hence the key. The
 * first gives the call its sequence number, which is `expected` unless callbacks made others. */
int64_t mt_comm_count_release(mt_comm *comm, uint64_t key, int64_t expected);
void mt_comm_forget(mt_comm *comm, uint64_t key);

void mt_comm_rename(uint64_t handle, const char *name);

MT_INLINE mt_comm *mt_comm_find(uint64_t handle)
{
    return mt_handle_map_find(&mt_comms, handle);
}

#pragma GCC visibility pop

#endif
