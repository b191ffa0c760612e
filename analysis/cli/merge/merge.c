#include "cli/merge/merge.h"

#include "cli/commands.h"
#include "cli/merge/launched.h"
#include "model/merge.h"
#include "model/node_pack.h"
#include "model/store.h"
#include "words/words.h"

typedef struct {
    const char *directory;
    int32_t threads;
} request;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    request *asked = state->input;
    if (key != 'j')
        return mt_command_parse_directory(key, argument, state, &asked->directory);
    asked->threads =
        (int32_t)mt_command_parse_count(state, "--threads", argument, MT_TEAM_MAX_THREADS);
    return 0;
}

static const struct argp_option options[] = {
    {"threads", 'j', "N", 0, "Use N threads in each process (default: one for each core)", 0},
    {0},
};

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "DIR",
    .doc = "Add up the ranks' traces in DIR, match their messages, and write DIR/job.h5."
           "\vThe commands that read a run do this themselves. For a large run, share the work "
           "among processes:\n  mpirun -np 16 mpitally merge DIR"};

static mt_status merge(const mt_team *team, const char *directory, mt_job *job)
{
    char path[PATH_MAX];
    mt_job earlier = {0};
    mt_run_job_path(directory, path);
    if (team->process == 0)
        mt_node_pack_all(directory);
    bool has_earlier = team->process == 0 && mt_job_load(path, &earlier) == MT_OK;
    mt_status status =
        mt_job_merge(team, directory, has_earlier ? &earlier : NULL, MT_SAVE_ALWAYS, job);
    mt_job_close(&earlier);
    return status;
}

static int run(const mt_team *team, const void *context)
{
    const request *asked = context;
    mt_job job;
    mt_status status = merge(team, asked->directory, &job);
    if (status == MT_OK && team->process == 0) {
        mt_command_warn(&job, true);
        mt_say("merged %zu rank%s into %s", job.ranks.count,
               mt_words_plural((int64_t)job.ranks.count), job.path);
    }
    mt_job_close(&job);
    if (team->process != 0)
        return status == MT_OK ? MT_EXIT_DONE : MT_EXIT_INPUT;
    return mt_command_finish(status);
}

int mt_merge_main(int argc, char **argv)
{
    request asked = {0};
    mt_command_parse(&parser, argc, argv, &asked);
    return mt_launched_run(asked.threads, run, &asked);
}
