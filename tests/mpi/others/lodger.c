/* Does what its argument names in mid-run, between two rounds of a ring. Every rank sends one
 * integer to the next in each round. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void require(int holds, const char *what)
{
    if (!holds) {
        printf("wrong: %s\n", what);
        exit(1);
    }
}

static void pass_round(void)
{
    int rank, size, got;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int before = (rank + size - 1) % size;
    MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 0, &got, 1, MPI_INT, before, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    require(got == before, "ring");
}

static void wander(void)
{
    int status;
    pid_t child = fork();
    if (child == 0)
        exit(5); /* runs the exit handlers, the wrapper's among them */
    require(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 5, "fork");
    require(WEXITSTATUS(system("ls / >/dev/null; exit 6")) == 6, "system");
    require(wait(NULL) == -1, "a child that is not ours");
    require(chdir("/") == 0, "chdir");
}

static void print_maps(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int c; maps && (c = getc(maps)) != EOF;)
        putchar(c);
}

static void finish(void)
{
    pass_round();
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    const char *deed = argc > 1 ? argv[1] : "";
    if (!strcmp(deed, "atexit"))
        atexit(finish);
    MPI_Init(&argc, &argv);
    pass_round();
    if (!strcmp(deed, "wander"))
        wander();
    if (!strcmp(deed, "maps"))
        print_maps();
    if (strcmp(deed, "atexit") != 0)
        finish();
    fputs("right\n", stdout); /* one write, even unbuffered */
    return 0;
}
