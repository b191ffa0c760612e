/* A map from MPI handles to nodes, for objects that are used far more often than they are made.
 *
 * Finding takes no lock. Nodes are recycled but never freed, so a reader that races with a writer
 * can only miss, and then looks again under the lock. It cannot race for its own handle, since MPI
 * forbids passing a handle to a call after it has been freed. */
#ifndef MT_ADAPTER_TRACK_HANDLE_MAP_H
#define MT_ADAPTER_TRACK_HANDLE_MAP_H

#include <pthread.h>

#include "runtime/call.h"

#pragma GCC visibility push(hidden)

/* Handles are pointers in Open MPI and 32-bit integers in MPICH. */
#define MT_HANDLE(handle)                                                                          \
    (sizeof(__typeof__(handle)) == 4 ? (uint64_t)(uint32_t)(uintptr_t)(handle)                     \
                                     : (uint64_t)(uintptr_t)(handle))

/* Files are pointers everywhere: keep them apart from integer handles in the same table. */
#define MT_FILE_HANDLE(file) (MT_HANDLE(file) | UINT64_C(1) << 63)

/* Among many objects, MPI's own is as cold as the node. Asked for now, the two misses overlap. */
#define MT_HANDLE_PREFETCH(handle)                                                                 \
    (sizeof(__typeof__(handle)) == 4 ? (void)0 : __builtin_prefetch((void *)(uintptr_t)(handle)))

enum { MT_CACHE_LINE_BYTES = 64 };

/* The first member of what a map holds. */
typedef struct mt_handle_node {
    _Atomic uint64_t handle;
    struct mt_handle_node *_Atomic next;
} mt_handle_node;

typedef struct mt_handle_buckets {
    struct mt_handle_buckets *smaller; /* kept for readers that are still in it */
    unsigned shift;
    mt_handle_node *_Atomic heads[];
} mt_handle_buckets;

typedef struct {
    mt_handle_buckets *_Atomic buckets;
    pthread_mutex_t lock;
    size_t node_bytes, count;
    mt_handle_node *spare;
} mt_handle_map;

#define MT_HANDLE_MAP(type)                                                                        \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER, .node_bytes = sizeof(type)                              \
    }

/* Before any other use. False if memory is short. */
bool mt_handle_map_start(mt_handle_map *map);

/* These three need map->lock. A new node is found once it has been inserted, so fill it first. */
void *mt_handle_map_new(mt_handle_map *map);
void mt_handle_map_insert(mt_handle_map *map, mt_handle_node *node, uint64_t handle);
void mt_handle_map_remove(mt_handle_map *map, mt_handle_node *node);

void *mt_handle_map_find_slowly(mt_handle_map *map, uint64_t handle);

MT_INLINE size_t mt_handle_hash(uint64_t handle, unsigned shift)
{
    return handle * UINT64_C(0x9e3779b97f4a7c15) >> shift;
}

/* Certain only under map->lock. */
MT_INLINE void *mt_handle_map_peek(mt_handle_map *map, uint64_t handle)
{
    mt_handle_buckets *buckets = atomic_load_explicit(&map->buckets, memory_order_acquire);
    mt_handle_node *node = atomic_load_explicit(
        &buckets->heads[mt_handle_hash(handle, buckets->shift)], memory_order_acquire);
    while (MT_LIKELY(node) &&
           MT_UNLIKELY(atomic_load_explicit(&node->handle, memory_order_acquire) != handle))
        node = atomic_load_explicit(&node->next, memory_order_acquire);
    return node;
}

MT_INLINE void *mt_handle_map_find(mt_handle_map *map, uint64_t handle)
{
    void *node = mt_handle_map_peek(map, handle);
    return MT_LIKELY(node) ? node : mt_handle_map_find_slowly(map, handle);
}

#pragma GCC visibility pop

#endif
