/* mpitally-merge: the merge command on a team of MPI processes. `mpitally merge` runs it when a
 * launcher started several. It is the only part of the analysis that links MPI. */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "timeline/engine/team.h"

enum { PIECE_BYTES = 1 << 30, SPIN_NS = 2000000, NAP_US = 200 };

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (memory)
        return memory;
    mt_say("out of memory");
    MPI_Abort(MPI_COMM_WORLD, MT_EXIT_INPUT);
    abort();
}

/* A process may wait for minutes while another works, perhaps on the same core. */
static void await(MPI_Request *request)
{
    int64_t start_ns = mt_clock_node_ns();
    for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
        if (mt_clock_node_ns() - start_ns > SPIN_NS)
            usleep(NAP_US);
}

static void exchange(const mt_team *team, const mt_bytes *out, mt_bytes *in)
{
    size_t count = (size_t)team->processes;
    uint64_t *sizes = allocate(2 * count, sizeof *sizes), largest = 0;
    MPI_Request *requests = allocate(2 * count, sizeof(MPI_Request));
    for (size_t p = 0; p < count; p++)
        sizes[p] = out[p].size;
    MPI_Ialltoall(sizes, 1, MPI_UINT64_T, sizes + count, 1, MPI_UINT64_T, MPI_COMM_WORLD, requests);
    await(requests);
    for (size_t p = 0; p < count; p++) {
        size_t size = sizes[count + p];
        in[p] = (mt_bytes){size ? allocate(size, 1) : NULL, size};
        largest = MAX(largest, MAX(size, out[p].size));
    }
    for (size_t at = 0; at < largest; at += PIECE_BYTES) {
        size_t posted = 0;
        for (size_t p = 0; p < count; p++) {
            if (at < in[p].size)
                MPI_Irecv((char *)in[p].data + at, (int)MIN(in[p].size - at, PIECE_BYTES), MPI_BYTE,
                          (int)p, 0, MPI_COMM_WORLD, &requests[posted++]);
            if (at < out[p].size)
                MPI_Isend((char *)out[p].data + at, (int)MIN(out[p].size - at, PIECE_BYTES),
                          MPI_BYTE, (int)p, 0, MPI_COMM_WORLD, &requests[posted++]);
        }
        for (size_t i = 0; i < posted; i++)
            await(&requests[i]);
    }
    free(requests);
    free(sizes);
}

/* The cores that this process may run on, but no more than its share of the node's. */
static int32_t default_threads(void)
{
    MPI_Comm node;
    int neighbours;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &neighbours);
    MPI_Comm_free(&node);
    long share = sysconf(_SC_NPROCESSORS_ONLN) / neighbours;
    int32_t threads = mt_team_alone(0).threads;
    return (int32_t)MAX(MIN(threads, share), 1);
}

int main(int argc, char **argv)
{
    int threading;
    signal(SIGXFSZ, SIG_IGN);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    mt_team team = mt_team_alone(default_threads());
    MPI_Comm_rank(MPI_COMM_WORLD, &team.process);
    MPI_Comm_size(MPI_COMM_WORLD, &team.processes);
    team.exchange = exchange;
    int status = mt_merge_command(&team, argc, argv);
    MPI_Finalize();
    return status;
}
