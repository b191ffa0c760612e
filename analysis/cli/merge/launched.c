#include "cli/merge/launched.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/merge/mpi_library.h"

enum { SIGNALLED = 128 };

typedef struct {
    mt_launcher launcher;
    int32_t threads;
    mt_team_work *work;
    const void *context;
    bool joined;
    char obstacle[1024]; /* why not */
} attempt;

/* The shell of `srun --pty` passes the step's variables to what is typed there, while the step's
 * other tasks run nothing. */
static bool is_typed_in_step(const mt_launcher *launcher)
{
    const char *task = getenv("SLURM_TASK_PID");
    return launcher->kind == MT_LAUNCHER_SLURM && getenv("SLURM_PTY_PORT") && task &&
           strtol(task, NULL, 10) != getpid();
}

static bool is_one_of_several(const mt_launcher *launcher)
{
    return launcher->size > 1 || (launcher->size == 0 && launcher->kind != MT_LAUNCHER_NONE);
}

static mt_team make_team(const mt_mpi_module *mpi, const mt_mpi_world *world, int32_t threads)
{
    mt_team team = mt_team_alone(threads);
    long share = sysconf(_SC_NPROCESSORS_ONLN) / world->processes_on_node;
    if (threads == 0)
        team.threads = (int32_t)MAX(MIN(team.threads, share), 1);
    team.process = world->process;
    team.processes = world->processes;
    team.transport = &mpi->transport;
    return team;
}

static int join_and_work(attempt *self)
{
    const mt_mpi_module *mpi;
    if (mt_mpi_library_load(&self->launcher, &mpi) != MT_OK) {
        snprintf(self->obstacle, sizeof self->obstacle, "%s", mt_error_text());
        return EXIT_FAILURE;
    }
    mt_mpi_world world;
    mpi->start(&world);
    /* An MPI that does not understand the launcher makes each process a job of its own. */
    self->joined = world.processes > 1;
    mt_team team = make_team(mpi, &world, self->threads);
    int status = self->joined ? self->work(&team, self->context) : EXIT_FAILURE;
    mpi->finish();
    return status;
}

/* Such an MPI may also end the process in MPI_Init, so a child tries. */
static int work_in_child(attempt *shared)
{
    int status = 0;
    signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        exit(join_and_work(shared));
    }
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        snprintf(shared->obstacle, sizeof shared->obstacle, "cannot start a process: %m");
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    if (shared->joined)
        mt_say("process %d of the merge: %s", shared->launcher.rank, strsignal(WTERMSIG(status)));
    return SIGNALLED + WTERMSIG(status);
}

static int work_alone(const attempt *self)
{
    mt_team team = mt_team_alone(self->threads);
    return self->launcher.rank == 0 ? self->work(&team, self->context) : EXIT_SUCCESS;
}

static int work_together(attempt *shared)
{
    int status = work_in_child(shared);
    if (shared->joined)
        return status;
    if (shared->launcher.rank == 0)
        mt_say("the first process merges alone: %s", shared->obstacle);
    return work_alone(shared);
}

int mt_launched_run(int32_t threads, mt_team_work *work, const void *context)
{
    attempt own = {.threads = threads,
                   .work = work,
                   .context = context,
                   .obstacle = "MPI does not reach the others (srun needs --mpi=pmix or pmi2)"};
    mt_launcher_find(&own.launcher);
    if (!is_one_of_several(&own.launcher) || is_typed_in_step(&own.launcher))
        return work_alone(&own);
    attempt *shared =
        mmap(NULL, sizeof own, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        mt_say("out of memory");
        return EXIT_FAILURE;
    }
    *shared = own;
    int status = work_together(shared);
    munmap(shared, sizeof own);
    return status;
}
