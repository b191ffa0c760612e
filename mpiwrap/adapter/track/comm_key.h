/* Keys that the members of a communicator agree on without a message. */
#ifndef MT_ADAPTER_TRACK_COMM_KEY_H
#define MT_ADAPTER_TRACK_COMM_KEY_H

#include <stdint.h>

#pragma GCC visibility push(hidden)

/* How many communicators have been made so far, by membership and tag. NULL is none. */
typedef struct mt_comm_counts mt_comm_counts;

/* For what a collective call on a parent makes: `sequence` is that call's. */
uint64_t mt_comm_key_of_child(uint64_t parent_key, int64_t sequence, uint64_t membership);

/* For a communicator whose members have no call on a parent in common. Counts it. */
uint64_t mt_comm_key_by_count(mt_comm_counts **counts, uint64_t origin, uint64_t membership,
                              uint64_t tag);

void mt_comm_counts_free(mt_comm_counts **counts);

#pragma GCC visibility pop

#endif
