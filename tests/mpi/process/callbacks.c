/* callbacks WAY: two ranks make MPI calls from inside others, or leave one by longjmp. */
#include <mpi.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAUSE_US = 200000 };

static int rank;
static jmp_buf way_out;

static int reduce_seven_times(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    int one = 1, sum;
    if (rank == 0)
        usleep(PAUSE_US);
    for (int i = 0; i < 7; i++)
        MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return MPI_SUCCESS;
}

static void attach_to(MPI_Comm comm)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, reduce_seven_times, &key, NULL);
    MPI_Comm_set_attr(comm, key, NULL);
}

static void in_finalize(void)
{
    attach_to(MPI_COMM_SELF);
}

static void in_free(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    attach_to(comm);
    MPI_Comm_free(&comm);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature */
static void add(void *in, void *inout, int *count, MPI_Datatype *type)
{
    int bytes;
    MPI_Type_size(*type, &bytes);
    for (int i = 0; i < *count; i++)
        ((int *)inout)[i] += ((int *)in)[i];
}

static void in_reduction(void)
{
    MPI_Op op;
    int one = 1, sum;
    MPI_Op_create(add, 1, &op);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        usleep(PAUSE_US);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, op, MPI_COMM_WORLD);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature */
static void jump(MPI_Comm *comm, int *error, ...)
{
    (void)error;
    MPI_Comm_rank(*comm, &rank);
    longjmp(way_out, 1);
}

/* The array keeps the place of the abandoned wrapper's frame as it was. */
__attribute__((noinline)) static void go_on_deeper(void)
{
    volatile char untouched[1 << 14];
    untouched[0] = 0;
    for (int i = 0; i < 100; i++) {
        usleep(PAUSE_US / 100 + untouched[0]);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void by_longjmp(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(jump, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (!setjmp(way_out))
        MPI_Send(&rank, 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
    go_on_deeper();
}

static void leave_at_once(int signal_number)
{
    (void)signal_number;
    MPI_Abort(MPI_COMM_WORLD, 3); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

static void in_signal_handler(void)
{
    signal(SIGALRM, leave_at_once);
    ualarm(PAUSE_US / 10, 0);
    for (;;)
        MPI_Sendrecv_replace(&rank, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

static void exit_at_once(int signal_number)
{
    (void)signal_number;
    exit(5); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

/* Blocks of this size come from the arena, under its lock. */
static void in_malloc(void)
{
    signal(SIGALRM, exit_at_once);
    ualarm(PAUSE_US / 10, 0);
    for (;;) {
        void *volatile block = malloc(50000);
        free(block);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {{"finalize", in_finalize},     {"free", in_free},
                {"reduction", in_reduction},   {"longjmp", by_longjmp},
                {"signal", in_signal_handler}, {"malloc", in_malloc}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (!strcmp(argv[1], ways[i].name))
            ways[i].run();
    return MPI_Finalize();
}
