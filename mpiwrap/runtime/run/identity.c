#include "config.h"

#include "runtime/run/identity.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "runtime/cpu_list.h"
#include "runtime/run/directory.h"
#include "runtime/run/secrets.h"

enum {
    COMMAND_SIZE = 4096,
    LONGEST_ARGUMENT = 128 << 10,
    READ_SIZE = COMMAND_SIZE + LONGEST_ARGUMENT
};

/* All of the environment that a trace may hold. */
static const char *const allowed_variables[] = {
    "SLURM_JOB_ID",      "SLURM_STEP_ID",   "SLURM_JOB_PARTITION", "PBS_JOBID",
    "LSB_JOBID",         "FLUX_JOB_ID",     "OMP_NUM_THREADS",     "OMP_PLACES",
    "OMP_PROC_BIND",     "MPITALLY_EVENTS", "MPITALLY_INTERVAL",   "MPITALLY_MODE",
    "MPITALLY_MAX_SIZE", "MPITALLY_SAMPLE",
};

/* Secrets are found in whole arguments, so it is cut afterwards. */
static char *read_command(void)
{
    char *words = malloc(READ_SIZE + 1);
    int file = words ? open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC) : -1;
    size_t size = 0;
    for (ssize_t got; file >= 0 && (got = read(file, words + size, READ_SIZE - size)) > 0;)
        size += (size_t)got;
    if (file >= 0)
        close(file);
    if (size > 0 && words[size - 1])
        words[size++] = '\0';
    char *command = mt_secrets_hide(words, size);
    free(words);
    if (command && strlen(command) >= COMMAND_SIZE)
        command[COMMAND_SIZE - 1] = '\0';
    return command;
}

static char *list_cpus(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? mt_cpu_list(&cpus) : NULL;
}

static void print_environment(FILE *out)
{
    for (size_t i = 0; i < MT_COUNT(allowed_variables); i++) {
        const char *value = getenv(allowed_variables[i]);
        char *shown = value ? mt_secrets_hide(value, strlen(value) + 1) : NULL;
        if (shown)
            fprintf(out, "%s=%.1000s\n", allowed_variables[i], shown);
        free(shown);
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

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

void mt_identity_describe(const mt_world *world, void (*take)(const char *const *texts))
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host);
    char *command = read_command(), *environment = printed(print_environment);
    char *cpus = list_cpus();
    take((const char *[]){host, or_empty(command), or_empty(world->mpi_library), PACKAGE_VERSION,
                          mt_directory_job_id(), or_empty(environment), or_empty(cpus), NULL});
    free(command);
    free(environment);
    free(cpus);
}
