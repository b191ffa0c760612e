#include "adapter/track/handle_map.h"

#include <stdlib.h>

enum { FIRST_BITS = 8, NODES_AT_ONCE = 64 };

#define NO_HANDLE UINT64_MAX

static size_t bucket_count(const mt_handle_buckets *buckets)
{
    return (size_t)1 << (64 - buckets->shift);
}

static mt_handle_buckets *make_buckets(unsigned bits)
{
    mt_handle_buckets *buckets = calloc(1, sizeof *buckets + (sizeof(void *) << bits));
    if (buckets)
        buckets->shift = 64 - bits;
    return buckets;
}

static void link_node(mt_handle_buckets *buckets, mt_handle_node *node)
{
    size_t index = mt_handle_hash(node->handle, buckets->shift);
    node->next = buckets->heads[index];
    buckets->heads[index] = node;
}

/* Without memory for more buckets, the chains get longer. */
static void grow(mt_handle_map *map)
{
    mt_handle_buckets *old = map->buckets, *larger = make_buckets(64 - old->shift + 1);
    if (!larger)
        return;
    larger->smaller = old;
    for (size_t i = 0; i < bucket_count(old); i++) {
        for (mt_handle_node *node = old->heads[i], *next; node; node = next) {
            next = node->next;
            link_node(larger, node);
        }
    }
    map->buckets = larger;
}

bool mt_handle_map_start(mt_handle_map *map)
{
    map->buckets = make_buckets(FIRST_BITS);
    return map->buckets;
}

/* Side by side, or each node would lie on another page, between MPI's own objects. Yet each has
 * cache lines of its own: threads write to the communicators that they use. */
static void add_spares(mt_handle_map *map)
{
    size_t lines = (map->node_bytes + MT_CACHE_LINE_BYTES - 1) / MT_CACHE_LINE_BYTES;
    size_t bytes = lines * MT_CACHE_LINE_BYTES;
    char *nodes = aligned_alloc(MT_CACHE_LINE_BYTES, NODES_AT_ONCE * bytes);
    for (size_t i = NODES_AT_ONCE; nodes && i-- > 0;) {
        mt_handle_node *node = (void *)(nodes + i * bytes);
        node->next = map->spare;
        map->spare = node;
    }
}

void *mt_handle_map_new(mt_handle_map *map)
{
    if (!map->spare)
        add_spares(map);
    mt_handle_node *node = map->spare;
    if (node)
        map->spare = node->next;
    return node;
}

void mt_handle_map_insert(mt_handle_map *map, mt_handle_node *node, uint64_t handle)
{
    if (++map->count > bucket_count(map->buckets) / 2)
        grow(map);
    node->handle = handle;
    link_node(map->buckets, node);
}

void mt_handle_map_remove(mt_handle_map *map, mt_handle_node *node)
{
    mt_handle_buckets *buckets = map->buckets;
    mt_handle_node *_Atomic *link = &buckets->heads[mt_handle_hash(node->handle, buckets->shift)];
    while (*link != node)
        link = &(*link)->next;
    *link = node->next;
    node->handle = NO_HANDLE;
    node->next = map->spare;
    map->spare = node;
    map->count--;
}

void *mt_handle_map_find_slowly(mt_handle_map *map, uint64_t handle)
{
    pthread_mutex_lock(&map->lock);
    void *node = mt_handle_map_peek(map, handle);
    pthread_mutex_unlock(&map->lock);
    return node;
}
