#include "cli/merge/mpi_transport.h"

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* MPI counts in ints, so bytes go in pieces; a gather, which cannot be cut, goes in words. */
enum { PIECE_BYTES = 1 << 30, WORD_BYTES = 64, SPINS = 10000, NAP_US = 200 };

static mt_mpi_world world;
static MPI_Datatype word;

/* Without memory a process cannot even tell the others. */
static _Noreturn void give_up(void)
{
    fputs("mpitally: out of memory\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    abort();
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        give_up();
    return memory;
}

static mt_bytes make_room(size_t size)
{
    return (mt_bytes){size ? allocate(size, 1) : NULL, size};
}

/* A process may wait for minutes while another works, perhaps on the same core. MPI's blocking
 * calls would spin all that time. */
static void await(MPI_Request *requests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        int done = 0;
        for (size_t tests = 0; !done; tests++) {
            if (tests > SPINS)
                usleep(NAP_US);
            MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE);
        }
    }
}

static int piece_at(mt_bytes bytes, size_t offset)
{
    return (int)MIN(bytes.size - offset, PIECE_BYTES);
}

static int32_t minimum(int32_t value)
{
    MPI_Request request;
    int32_t least;
    MPI_Iallreduce(&value, &least, 1, MPI_INT32_T, MPI_MIN, MPI_COMM_WORLD, &request);
    await(&request, 1);
    return least;
}

static void broadcast(mt_bytes *bytes, int32_t sender)
{
    MPI_Request request;
    uint64_t size = bytes->size;
    MPI_Ibcast(&size, 1, MPI_UINT64_T, sender, MPI_COMM_WORLD, &request);
    await(&request, 1);
    if (world.process != sender)
        *bytes = make_room(size);
    for (size_t at = 0; at < size; at += PIECE_BYTES) {
        MPI_Ibcast((char *)bytes->data + at, piece_at(*bytes, at), MPI_BYTE, sender, MPI_COMM_WORLD,
                   &request);
        await(&request, 1);
    }
}

static size_t words_for(size_t bytes)
{
    return howmany(bytes, WORD_BYTES);
}

/* The list comes first, and each process's bytes start at a word after it. */
static mt_bytes *lay_out(const uint64_t *sizes, int *counts, int *offsets)
{
    size_t end = words_for((size_t)world.processes * sizeof(mt_bytes));
    for (int p = 0; p < world.processes; p++) {
        offsets[p] = (int)end;
        counts[p] = (int)words_for(sizes[p]);
        end += words_for(sizes[p]);
    }
    if (end > INT_MAX)
        give_up();
    mt_bytes *all = allocate(end, WORD_BYTES);
    for (int p = 0; p < world.processes; p++)
        all[p] = (mt_bytes){(char *)all + (size_t)offsets[p] * WORD_BYTES, sizes[p]};
    return all;
}

static mt_bytes *gather(mt_bytes own)
{
    MPI_Request request;
    size_t count = world.process == 0 ? (size_t)world.processes : 0;
    uint64_t size = own.size, *sizes = allocate(count, sizeof *sizes);
    MPI_Igather(&size, 1, MPI_UINT64_T, sizes, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD, &request);
    await(&request, 1);
    int *counts = allocate(2 * count, sizeof *counts), *offsets = counts + count;
    mt_bytes *all = world.process == 0 ? lay_out(sizes, counts, offsets) : NULL;
    void *padded = allocate(words_for(size), WORD_BYTES);
    if (size)
        memcpy(padded, own.data, size);
    MPI_Igatherv(padded, (int)words_for(size), word, all, counts, offsets, word, 0, MPI_COMM_WORLD,
                 &request);
    await(&request, 1);
    free(padded);
    free(counts);
    free(sizes);
    return all;
}

/* Sends out[i] to process first + i, and fills in[i], whose size is known, from there. */
static void transfer(const mt_bytes *out, const mt_bytes *in, int first, int count)
{
    MPI_Request *requests = allocate(2 * (size_t)count, sizeof(MPI_Request));
    for (size_t at = 0, posted = 1; posted > 0; at += PIECE_BYTES) {
        posted = 0;
        for (int i = 0; i < count; i++) {
            if (at < in[i].size)
                MPI_Irecv((char *)in[i].data + at, piece_at(in[i], at), MPI_BYTE, first + i, 0,
                          MPI_COMM_WORLD, &requests[posted++]);
            if (at < out[i].size)
                MPI_Isend((char *)out[i].data + at, piece_at(out[i], at), MPI_BYTE, first + i, 0,
                          MPI_COMM_WORLD, &requests[posted++]);
        }
        await(requests, posted);
    }
    free(requests);
}

static void exchange(const mt_bytes *out, mt_bytes *in)
{
    MPI_Request request;
    size_t count = (size_t)world.processes;
    uint64_t *sizes = allocate(2 * count, sizeof *sizes);
    for (size_t p = 0; p < count; p++)
        sizes[p] = out[p].size;
    MPI_Ialltoall(sizes, 1, MPI_UINT64_T, sizes + count, 1, MPI_UINT64_T, MPI_COMM_WORLD, &request);
    await(&request, 1);
    for (size_t p = 0; p < count; p++)
        in[p] = make_room(sizes[count + p]);
    free(sizes);
    transfer(out, in, 0, world.processes);
}

static mt_bytes swap(mt_bytes out, int32_t peer)
{
    uint64_t own_size = out.size, size = 0;
    transfer(&(mt_bytes){&own_size, sizeof own_size}, &(mt_bytes){&size, sizeof size}, peer, 1);
    mt_bytes in = make_room(size);
    transfer(&out, &in, peer, 1);
    return in;
}

static void start(mt_mpi_world *started)
{
    int threading;
    MPI_Comm node;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &world.process);
    MPI_Comm_size(MPI_COMM_WORLD, &world.processes);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &world.processes_on_node);
    MPI_Comm_free(&node);
    MPI_Type_contiguous(WORD_BYTES, MPI_BYTE, &word);
    MPI_Type_commit(&word);
    *started = world;
}

static void finish(void)
{
    MPI_Type_free(&word);
    MPI_Finalize();
}

const mt_mpi_module mt_mpi_transport = {
    start, finish, {minimum, broadcast, gather, exchange, swap}};
