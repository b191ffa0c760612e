#include "config.h"

#include "runtime/run/identity.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/spool/define.h"

enum { COMMAND_SIZE = 4096, FARTHEST_ANCESTOR = 8 };

/* All of the environment that a trace may hold. */
static const char *const allowed_variables[] = {
    "SLURM_JOB_ID",      "SLURM_STEP_ID",   "SLURM_JOB_PARTITION", "PBS_JOBID",
    "LSB_JOBID",         "FLUX_JOB_ID",     "OMP_NUM_THREADS",     "OMP_PLACES",
    "OMP_PROC_BIND",     "MPITALLY_EVENTS", "MPITALLY_INTERVAL",   "MPITALLY_MODE",
    "MPITALLY_MAX_SIZE",
};

/* A file of /proc/PID, with spaces between the words of a command line. "" if it cannot be read. */
static void read_process_file(pid_t process, const char *name, char text[COMMAND_SIZE])
{
    snprintf(text, COMMAND_SIZE, "/proc/%d/%s", process, name);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, COMMAND_SIZE - 1);
    if (file >= 0)
        close(file);
    text[length > 0 ? length : 0] = '\0';
    for (ssize_t i = 0; i < length - 1; i++)
        if (!text[i])
            text[i] = ' ';
}

/* Hydra sets no job id, but all its proxies report to one port of one host. */
static bool find_hydra_port(char id[MT_JOB_ID_SIZE])
{
    char text[COMMAND_SIZE];
    pid_t process = getppid();
    for (int step = 0; step < FARTHEST_ANCESTOR && process > 1; step++) {
        read_process_file(process, "cmdline", text);
        const char *option = "--control-port ", *port = strstr(text, option);
        if (port && strstr(text, "hydra_pmi_proxy")) {
            port += strlen(option);
            snprintf(id, MT_JOB_ID_SIZE, "%.*s", (int)strcspn(port, " "), port);
            return true;
        }
        read_process_file(process, "stat", text);
        const char *state = strrchr(text, ')');
        process = state && strlen(state) > 4 ? (pid_t)strtol(state + 4, NULL, 10) : 0;
    }
    return false;
}

void mt_identity_job(char id[MT_JOB_ID_SIZE])
{
    const char *pmix = getenv("PMIX_NAMESPACE"), *slurm = getenv("SLURM_JOB_ID"),
               *step = getenv("SLURM_STEP_ID");
    /* Random for each mpirun, unlike the namespace. It is a key, so only its hash is kept. */
    const char *key = getenv("OMPI_MCA_orte_precondition_transports");
    id[0] = '\0';
    if (pmix && key)
        snprintf(id, MT_JOB_ID_SIZE, "%.160s-%08" PRIx32, pmix,
                 (uint32_t)mt_spool_checksum(key, strlen(key)));
    else if (pmix)
        snprintf(id, MT_JOB_ID_SIZE, "%.160s", pmix);
    else if (!find_hydra_port(id) && slurm && step && getenv("PMI_JOBID"))
        snprintf(id, MT_JOB_ID_SIZE, "%.60s.%.60s", slurm, step);
}

static void print_cpus(FILE *out)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return;
    const char *separator = "";
    for (int first = 0, last; first < CPU_SETSIZE; first = last + 1) {
        last = first;
        if (!CPU_ISSET(first, &cpus))
            continue;
        while (last + 1 < CPU_SETSIZE && CPU_ISSET(last + 1, &cpus))
            last++;
        fprintf(out, "%s%d", separator, first);
        if (last > first)
            fprintf(out, "-%d", last);
        separator = ",";
    }
}

static void print_environment(FILE *out)
{
    for (size_t i = 0; i < MT_COUNT(allowed_variables); i++) {
        const char *value = getenv(allowed_variables[i]);
        if (value)
            fprintf(out, "%s=%.1000s\n", allowed_variables[i], value);
    }
}

static char *printed(void (*print)(FILE *))
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (out) {
        print(out);
        fclose(out);
    }
    return text;
}

void mt_identity_define(const mt_world *world, const char *job_id)
{
    char host[HOST_NAME_MAX + 1] = "", command[COMMAND_SIZE];
    gethostname(host, sizeof host);
    read_process_file(getpid(), "cmdline", command);
    char *environment = printed(print_environment), *cpus = printed(print_cpus);
    mt_define(MT_CHUNK_INFO, &(mt_definition){0},
              (const char *[]){host, command, world->mpi_library ? world->mpi_library : "",
                               PACKAGE_VERSION, job_id, environment ? environment : "",
                               cpus ? cpus : "", NULL});
    free(environment);
    free(cpus);
}
