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

enum { KEY_FROM = 0x200, KEY_TO, KEY_REGION, KEY_RANKS };

static error_t parse_window(int key, char *argument, struct argp_state *state)
{
    mt_window_request *window = state->input;
    mt_status status = MT_OK;
    if (key == KEY_FROM || key == KEY_TO)
        status = mt_parse_moment(argument, key == KEY_FROM ? &window->from_ns : &window->to_ns);
    else if (key == KEY_RANKS)
        status = mt_rank_set_add(&window->ranks, argument);
    else if (key == KEY_REGION && window->region)
        status = mt_fail(MT_ERR_INVALID, "--region takes one region");
    else if (key == KEY_REGION)
        window->region = argument;
    else if (key != ARGP_KEY_END)
        return ARGP_ERR_UNKNOWN;
    if (status == MT_OK && (key == KEY_TO || (key == ARGP_KEY_END && window->to_ns > 0)) &&
        window->to_ns <= (key == KEY_TO ? 0 : window->from_ns))
        status = mt_fail(MT_ERR_INVALID, "--to must be later than --from");
    if (status != MT_OK) {
        mt_say("%s", mt_error_text());
        exit(MT_EXIT_USAGE);
    }
    return 0;
}

static const struct argp_option window_options[] = {
    {"from", KEY_FROM, "TIME", 0,
     "Cover only what follows this time since MPI_Init: 1.5s, 250ms, 2:30", 0},
    {"to", KEY_TO, "TIME", 0, "Cover only what comes before this time", 0},
    {"region", KEY_REGION, "NAME", 0, "Cover only the time inside this region", 0},
    {"ranks", KEY_RANKS, "LIST", 0, "Cover only these ranks, such as 0-3,8", 0},
    {0},
};

const struct argp mt_window_parser = {.options = window_options, .parser = parse_window};

mt_status mt_command_open(const char *path, const mt_window_request *window, bool needs_merge,
                          mt_command_job *opened)
{
    *opened = (mt_command_job){.job = &opened->whole};
    mt_time_range wanted = {window->from_ns, window->to_ns > 0 ? window->to_ns : INT64_MAX};
    MT_TRY(mt_job_open_for(path, needs_merge ? NULL : &wanted, &opened->whole));
    if (!mt_window_is_asked(window))
        return MT_OK;
    opened->job = &opened->window;
    return mt_job_open_window(&opened->whole, window, &opened->window);
}

void mt_command_close(mt_command_job *opened)
{
    mt_job_close(&opened->window);
    mt_job_close(&opened->whole);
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
