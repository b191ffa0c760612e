#include "base/launcher.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"

enum { FARTHEST_ANCESTOR = 16, PROCESS_FILE_SIZE = 512 };

/* The names of a launcher's variables; NULL where it has none. */
typedef struct {
    mt_launcher_kind kind;
    const char *mark; /* is set in each of its ranks, and is the job id of a MT_LAUNCHER_OTHER */
    const char *rank, *size, *node_size, *nodes;
} variables;

/* Ranks inherit the variables of outer launchers, so those that are seldom outer come first. */
static const variables launchers[] = {
    {MT_LAUNCHER_OTHER, "FLUX_JOB_ID", "FLUX_TASK_RANK", "FLUX_JOB_SIZE", NULL, "FLUX_JOB_NNODES"},
    {MT_LAUNCHER_OPEN_MPI, "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_SIZE", NULL},
    {MT_LAUNCHER_OTHER, "PALS_APID", "PALS_RANKID", NULL, "PALS_LOCAL_SIZE", NULL},
    {MT_LAUNCHER_HYDRA, "MPI_LOCALNRANKS", NULL, NULL, "MPI_LOCALNRANKS", NULL},
    {MT_LAUNCHER_OTHER, "MPIRUN_ID", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE",
     "MV2_COMM_WORLD_LOCAL_SIZE", NULL},
    {MT_LAUNCHER_SLURM, "SLURM_STEP_ID", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", NULL,
     "SLURM_STEP_NUM_NODES"},
    {MT_LAUNCHER_OTHER, "ALPS_APP_ID", "ALPS_APP_PE", NULL, NULL, NULL},
    {MT_LAUNCHER_OTHER, "PMIX_NAMESPACE", "PMIX_RANK", NULL, NULL, NULL},
    {MT_LAUNCHER_OTHER, "PMI_JOBID", NULL, NULL, NULL, NULL},
};

static const struct {
    const char *program;
    mt_launcher_kind kind;
} daemons[] = {
    {"orterun", MT_LAUNCHER_OPEN_MPI},      {"orted", MT_LAUNCHER_OPEN_MPI},
    {"prte", MT_LAUNCHER_OPEN_MPI},         {"prted", MT_LAUNCHER_OPEN_MPI},
    {"hydra_pmi_proxy", MT_LAUNCHER_HYDRA}, {"flux-shell", MT_LAUNCHER_OTHER},
};

static const char *text_of(const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;
    return text ? text : "";
}

static int number_of(const char *variable, int otherwise)
{
    return *text_of(variable) ? (int)strtol(text_of(variable), NULL, 10) : otherwise;
}

/* The start of a file of /proc/PID, with spaces between its words. "" if it cannot be read. */
static void read_process_file(pid_t process, const char *name, char text[PROCESS_FILE_SIZE])
{
    snprintf(text, PROCESS_FILE_SIZE, "/proc/%d/%s", process, name);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, PROCESS_FILE_SIZE - 1);
    if (file >= 0)
        close(file);
    text[length > 0 ? length : 0] = '\0';
    for (ssize_t i = 0; i < length; i++)
        if (!text[i])
            text[i] = ' ';
}

static pid_t parent_of(pid_t process)
{
    char text[PROCESS_FILE_SIZE];
    read_process_file(process, "stat", text);
    const char *state = strrchr(text, ')');
    return state && strlen(state) > 4 ? (pid_t)strtol(state + 4, NULL, 10) : 0;
}

static mt_launcher_kind daemon_kind(pid_t process)
{
    char link[32], program[PROCESS_FILE_SIZE] = "";
    snprintf(link, sizeof link, "/proc/%d/exe", process);
    if (readlink(link, program, sizeof program - 1) > 0)
        for (size_t i = 0; i < MT_COUNT(daemons); i++)
            if (!strcmp(basename(program), daemons[i].program))
                return daemons[i].kind;
    return MT_LAUNCHER_NONE;
}

static mt_launcher_kind find_daemon(pid_t *daemon)
{
    pid_t process = getppid();
    for (int step = 0; step < FARTHEST_ANCESTOR && process > 0; step++) {
        mt_launcher_kind kind = daemon_kind(process);
        if (kind == MT_LAUNCHER_OTHER)
            break;
        if (kind != MT_LAUNCHER_NONE) {
            *daemon = process;
            return kind;
        }
        process = parent_of(process);
    }
    return MT_LAUNCHER_NONE;
}

/* A container may hide the daemon, and then the variables alone decide. */
static const variables *choose(mt_launcher_kind daemon)
{
    static const variables none = {0};
    for (const variables *each = launchers; each < launchers + MT_COUNT(launchers); each++)
        if (daemon != MT_LAUNCHER_NONE ? each->kind == daemon : *text_of(each->mark))
            return each;
    return &none;
}

/* Release 4's namespaces are 16 bits of a hash. Its transport key is random for each mpirun, but a
 * key, so the id holds only a digest of it. */
static void name_open_mpi_job(char id[MT_JOB_ID_SIZE])
{
    const char *key = text_of("OMPI_MCA_orte_precondition_transports");
    uint32_t digest = 0;
    for (const char *letter = key; *letter; letter++)
        digest = 31 * digest + (unsigned char)*letter;
    int length = snprintf(id, MT_JOB_ID_SIZE, "%.160s", text_of("PMIX_NAMESPACE"));
    if (*key)
        snprintf(id + length, MT_JOB_ID_SIZE - (size_t)length, "-%08" PRIx32, digest);
}

static const char *after(const char *command, const char *option)
{
    const char *found = strstr(command, option);
    return found ? found + strlen(option) : NULL;
}

/* MPICH's Hydra sets no id, but all its proxies report to one port of one host; Intel's do not.
 * Spawned processes have a group number above 0. */
static void name_hydra_job(pid_t proxy, char id[MT_JOB_ID_SIZE])
{
    char command[PROCESS_FILE_SIZE];
    read_process_file(proxy, "cmdline", command);
    const char *port = after(command, " --control-port "), *option = after(command, " --pgid ");
    const char *name = port ? port : text_of("I_MPI_HYDRA_UUID");
    long group = option ? strtol(option, NULL, 10) : number_of("HYDRA_BSTRAP_PGID", 0);
    int length = (int)strcspn(name, " ");
    snprintf(id, MT_JOB_ID_SIZE, length && group ? "%.*s-%ld" : "%.*s", length, name, group);
}

/* A requeued job keeps its id, and may count its steps from 0 again. */
static void name_slurm_job(char id[MT_JOB_ID_SIZE])
{
    int restarts = number_of("SLURM_RESTART_COUNT", 0);
    const char *told = text_of(getenv("PMIX_NAMESPACE") ? "PMIX_NAMESPACE" : "PMI_JOBID");
    char step[64];
    snprintf(step, sizeof step, "%.24s.%.24s", text_of("SLURM_JOB_ID"), text_of("SLURM_STEP_ID"));
    /* A step without that plugin inherits the variable of the step that it was started from. */
    const char *name = strstr(told, step) ? told : step;
    snprintf(id, MT_JOB_ID_SIZE, restarts ? "%.160s-restart-%d" : "%.160s", name, restarts);
}

void mt_launcher_find(mt_launcher *launcher)
{
    *launcher = (mt_launcher){0};
    const variables *names = choose(find_daemon(&launcher->daemon));
    launcher->kind = names->kind;
    /* With -pmi-port, Hydra has PMI_ID for the rank, and tells no size. */
    launcher->rank = number_of(names->rank, number_of("PMI_RANK", number_of("PMI_ID", 0)));
    launcher->size = number_of(names->size, number_of("PMI_SIZE", 0));
    launcher->is_one_node =
        number_of(names->nodes, 0) == 1 || number_of(names->node_size, -1) == launcher->size;
    if (names->kind == MT_LAUNCHER_OPEN_MPI)
        name_open_mpi_job(launcher->job_id);
    else if (names->kind == MT_LAUNCHER_HYDRA)
        name_hydra_job(launcher->daemon, launcher->job_id);
    else if (names->kind == MT_LAUNCHER_SLURM)
        name_slurm_job(launcher->job_id);
    else
        snprintf(launcher->job_id, MT_JOB_ID_SIZE, "%s", text_of(names->mark));
}
