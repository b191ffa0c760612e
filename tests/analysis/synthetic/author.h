/* Writes a rank's trace from made-up calls, and keeps its totals as the packer would. Any failure
 * ends the program. */
#ifndef SYNTHETIC_AUTHOR_H
#define SYNTHETIC_AUTHOR_H

#include "trace/rank_file.h"

enum { WORLD_COMM = 1 };

typedef struct {
    mt_rank_writer writer;
    mt_profile profile;
    int64_t busy_until_ns;
} author;

/* The rank has one thread and MPI_COMM_WORLD. Of `info` it takes the numbers and the host. */
void author_begin(author *rank, const char *directory, mt_rank_info info);
void author_site(author *rank, const char *function, uint64_t offset);
void author_comm(author *rank, mt_comm_row comm, const mt_range_row *members);
void author_neighbor(author *rank, mt_neighbor_row neighbor);
void author_pending(author *rank, mt_pending_row pending);
void author_region(author *rank, const char *name);

/* Returns the call's row. */
int64_t author_call(author *rank, mt_call_row call);
void author_operation(author *rank, mt_op_row op, int32_t site);
void author_visit(author *rank, mt_visit_row visit);
void author_end(author *rank);

int write_halo(int argc, char **argv);

#endif
