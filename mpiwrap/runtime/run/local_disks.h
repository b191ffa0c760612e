/* On node-local disks, a name can be free on one node and taken on another. A node that has older
 * runs says so in an empty file in the home directory, which the nodes of a cluster share, before
 * MPI starts. The others read it afterwards, and it is removed at exit. */
#ifndef MT_RUNTIME_LOCAL_DISKS_H
#define MT_RUNTIME_LOCAL_DISKS_H

#include <stdbool.h>
#include <stdint.h>

/* The numbers of the names in use: all below `first`, and first + i for each bit i of `later`. */
typedef struct {
    int first;
    uint64_t later;
} mt_taken_names;

enum { MT_LATER_NAMES = 64 };

/* Whether the directory is, or would be made, on a file system that other nodes do not see. */
bool mt_local_disks_hold(const char *directory);

void mt_local_disks_tell(uint64_t job_hash, mt_taken_names taken);

/* The first number that no node has told of. */
int mt_local_disks_first_free(uint64_t job_hash);

#endif
