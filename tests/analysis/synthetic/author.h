/* Writes a rank's trace from made-up calls, and keeps its totals as the packer would. Any failure
 * ends the program. */
#ifndef SYNTHETIC_AUTHOR_H
#define SYNTHETIC_AUTHOR_H

#include "base/hash_map.h"
#include "trace/rank_file.h"

enum { WORLD_COMM = 1, SAMPLE_PERIOD_NS = 10000000 };

typedef struct {
    struct {
        int32_t frame, state;
    } key;
    size_t number; /* of its row, from 1 */
} stack_number;

typedef struct {
    mt_rank_writer writer;
    mt_profile profile;
    int64_t busy_until_ns;
    MT_HASH_MAP(stack_number) stacks;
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

/* Module 0 is a script, whose frames have names. Module 1 is a program whose file is gone. */
enum { SCRIPT_MODULE, PROGRAM_MODULE };
void author_frame(author *rank, mt_frame_row frame);
void author_sample(author *rank, mt_stack_sample_row sample);
void author_path(author *rank, mt_call_row call, int32_t frame);
void author_count_call(author *rank, mt_call_row call); /* in the totals alone */
void author_gap(author *rank, mt_gap_row gap);
void author_end(author *rank);

int write_halo(int argc, char **argv);

#endif
