/* mpitally-analysis COMMAND ARGUMENT...: the commands of `mpitally` that read traces. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/install.h"
#include "cli/commands.h"
#include "export/export.h"
#include "report/status/status.h"

/* Under srun, SLURM_NTASKS alone would also be set in the batch script itself. */
static bool is_one_of_several(void)
{
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < MT_COUNT(sizes); i++) {
        const char *size = getenv(sizes[i]);
        if (size)
            return strtol(size, NULL, 10) > 1;
    }
    return false;
}

/* Only the parallel merge links MPI. Without it each process merges alone, which is safe. */
static int merge(int argc, char **argv)
{
    char path[PATH_MAX];
    if (is_one_of_several() && mt_install_find(".", "mpitally-merge", path) == MT_OK) {
        execv(path, argv);
        mt_say("cannot run %s: %m", path);
        return MT_EXIT_INPUT;
    }
    return mt_merge_command(NULL, argc, argv);
}

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"pack", mt_pack_command},     {"merge", merge},          {"query", mt_query_command},
    {"report", mt_report_command}, {"diff", mt_diff_command}, {"status", mt_status_command},
    {"export", mt_export_command},
};

int main(int argc, char **argv)
{
    argp_err_exit_status = MT_EXIT_USAGE;
    for (size_t i = 0; argc > 1 && i < MT_COUNT(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0) {
            static char name[32];
            snprintf(name, sizeof name, "mpitally %s", commands[i].name);
            argv[1] = name;
            return commands[i].run(argc - 1, argv + 1);
        }
    mt_say("this is a part of 'mpitally'; see 'mpitally --help'");
    return MT_EXIT_USAGE;
}
