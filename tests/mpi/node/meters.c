/* The first rank of each node takes that node's stand-in machine through its stages, while no rank
 * calls MPI. With UNREAD set, it stays in each stage until that file has been read. With GPUS set,
 * the node's Nth rank uses GPU N, up to that many. */
#include <mpi.h>

#include "support/stages.h"

static void await_file(const char *name)
{
    char path[PATH_MAX];
    while (access(in_machine(name, path), F_OK) != 0)
        usleep(2000);
}

static void append_to(const char *name, int number)
{
    char path[PATH_MAX];
    FILE *file = fopen(in_machine(name, path), "a");
    if (!file || fprintf(file, "%d\n", number) < 0 || fclose(file) != 0)
        abort();
}

static void use_gpu(int index)
{
    char name[32];
    snprintf(name, sizeof name, "users%d", index);
    append_to(name, getpid());
}

static int has_nvml(void)
{
    char line[PATH_MAX];
    int found = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        found |= strstr(line, "/nvml\n") != NULL; /* the stand-in's own name */
    fclose(maps);
    return found;
}

static void go_through_stages(void)
{
    char path[PATH_MAX];
    unlink(in_machine("asleep", path));
    if (getenv("GPUS"))
        await_file("asked"); /* for the GPUs' users, which comes after the first reading */
    for (int stage = 1; stage_exists(stage); stage++) {
        if (getenv("UNREAD"))
            enter_stage_until_read(stage, getenv("UNREAD"));
        else
            enter_stage(stage);
    }
    append_to("done", 0);
}

int main(int argc, char **argv)
{
    MPI_Comm node;
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &rank);
    const char *gpus = getenv("GPUS");
    if (gpus && rank < atoi(gpus))
        use_gpu(rank);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        go_through_stages();
    await_file("done");
    MPI_Finalize();
    return has_nvml();
}
