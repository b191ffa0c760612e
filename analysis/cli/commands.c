#include "cli/commands.h"

#include <signal.h>
#include <stdio.h>

#include "base/quantity.h"
#include "base/rows.h"

void mt_command_parse_path(struct argp_state *state, const char *what, const char *argument,
                           char path[PATH_MAX])
{
    if (mt_parse_path(argument, path) != MT_OK)
        argp_error(state, "%s: %s", what, mt_error_text());
}

error_t mt_command_parse_directory(int key, char *argument, struct argp_state *state,
                                   const char **directory)
{
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name the directory of a run");
    if (key != ARGP_KEY_ARG || state->arg_num > 0)
        return ARGP_ERR_UNKNOWN;
    static char path[PATH_MAX];
    mt_command_parse_path(state, "DIR", argument, path);
    *directory = path;
    return 0;
}

size_t mt_command_parse_count(struct argp_state *state, const char *option, const char *argument,
                              long most)
{
    char *end;
    long count = strtol(argument, &end, 10);
    if (*end || count < 1 || count > most)
        argp_error(state, "%s takes a number from 1 to %ld", option, most);
    return (size_t)count;
}

/* A closed pipe ends a command as usual, but only once its scratch files are gone. */
static void mask_broken_pipe(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(how, &signals, NULL);
}

void mt_command_parse(const struct argp *parser, int argc, char **argv, void *input)
{
    /* Past `ulimit -f`, a write should fail with a message. */
    signal(SIGXFSZ, SIG_IGN);
    argp_err_exit_status = MT_EXIT_USAGE;
    argp_parse(parser, argc, argv, 0, NULL, input);
    mask_broken_pipe(SIG_BLOCK);
}

void mt_command_warn(const mt_job *job, bool about_timeline)
{
    MT_EACH (note, &job->notes)
        if (note->kind == MT_NOTE_GAP || (about_timeline && note->kind == MT_NOTE_TIMELINE_GAP))
            mt_say("partial: %s", note->text);
}

int mt_command_finish(mt_status status)
{
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == MT_OK)
        status = mt_fail(MT_ERR_SYSTEM, "cannot write the output: %m");
    mask_broken_pipe(SIG_UNBLOCK);
    if (status == MT_OK)
        return MT_EXIT_DONE;
    mt_say("%s", mt_error_text());
    return MT_EXIT_INPUT;
}
