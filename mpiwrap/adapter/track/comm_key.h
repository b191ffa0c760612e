/* Keys that the members of a communicator agree on without a message. */
#ifndef MT_ADAPTER_TRACK_COMM_KEY_H
#define MT_ADAPTER_TRACK_COMM_KEY_H

#include "base/hash_map.h"

#pragma GCC visibility push(hidden)

typedef struct {
    uint64_t key, count;
} mt_comm_count;

/* How many things of each kind have been made so far. */
typedef MT_HASH_MAP(mt_comm_count) mt_comm_counts;

/* Returns how many came before. */
uint64_t mt_comm_count_one(mt_comm_counts *counts, uint64_t which);

/* For what a collective call on a parent makes: `sequence` is that call's. */
uint64_t mt_comm_key_of_child(uint64_t parent_key, int64_t sequence, uint64_t membership);

/* For a communicator whose members have no call on a parent in common. Counts it. */
uint64_t mt_comm_key_by_count(mt_comm_counts *counts, uint64_t origin, uint64_t membership,
                              uint64_t tag);

#pragma GCC visibility pop

#endif
