/* mpitally-analysis COMMAND ARGUMENT...: the commands of `mpitally` that read traces. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/jobs/jobs.h"
#include "cli/merge/merge.h"
#include "cli/parts.h"
#include "cli/predict/predict.h"
#include "cli/view/view.h"
#include "export/export.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"pack", mt_pack_command},          {"merge", mt_merge_main},
    {"query", mt_query_command},        {"report", mt_report_command},
    {"diff", mt_diff_command},          {"status", mt_status_command},
    {"export", mt_export_command},      {"view", mt_view_command},
    {"jobs", mt_jobs_command},          {"pack-node", mt_pack_node_part},
    {"finish-log", mt_finish_log_part}, {"predict", mt_predict_command},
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
