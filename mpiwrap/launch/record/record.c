/* `mpitally record`: checks the options, passes them on as variables, and becomes the program. */
#include <argp.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/options.h"
#include "base/role.h"
#include "launch/environment.h"
#include "launch/record/preload.h"
#include "launch/record/program.h"
#include "launch/record/record.h"

enum { PAPI_KEY = 256, FIRST_LONG_KEY };

typedef struct {
    mt_options options;
    const char *given[MT_OPTION_COUNT]; /* each flag's last argument */
    bool replaces_papi;
    char **command;
} request;

static int key_of(int option)
{
    return mt_option_table[option].letter ? mt_option_table[option].letter
                                          : FIRST_LONG_KEY + option;
}

static bool begins_a_flag(const char *name, size_t length)
{
    for (int i = 0; i < MT_OPTION_COUNT; i++)
        if (!strncmp(mt_option_table[i].name, name, length))
            return true;
    return !strncmp("papi", name, length);
}

/* getopt would repeat an unknown option with its value, which may be the program's secret. */
static void refuse_unknown_value(const struct argp_state *state, int index)
{
    const char *next = state->argv[index];
    const char *sign = next && !strncmp(next, "--", 2) ? strchr(next, '=') : NULL;
    if (sign && !begins_a_flag(next + 2, (size_t)(sign - next - 2)))
        argp_error(state, "unrecognized option '%.*s'; the program's own go after its name",
                   (int)(sign - next), next);
}

static error_t parse_argument(int key, char *argument, struct argp_state *state)
{
    request *wanted = state->input;
    if (key == ARGP_KEY_ARG) {
        wanted->command = state->argv + state->next - 1;
        state->next = state->argc; /* the rest is the program's */
        return 0;
    }
    if (key == ARGP_KEY_INIT)
        refuse_unknown_value(state, 1);
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name the program to trace");
    if (key == PAPI_KEY) {
        wanted->replaces_papi = true;
        refuse_unknown_value(state, state->next);
        return 0;
    }
    for (int i = 0; i < MT_OPTION_COUNT; i++) {
        if (key != key_of(i))
            continue;
        if (mt_option_table[i].parse(&wanted->options, argument) != MT_OK) {
            mt_say("--%s: %s", mt_option_table[i].name, mt_error_text());
            exit(MT_EXIT_USAGE);
        }
        wanted->given[i] = argument;
        refuse_unknown_value(state, state->next);
        return 0;
    }
    return ARGP_ERR_UNKNOWN;
}

static void parse_arguments(int argc, char **argv, request *wanted)
{
    struct argp_option flags[MT_OPTION_COUNT + 2] = {
        [MT_OPTION_COUNT] = {.name = "papi",
                             .key = PAPI_KEY,
                             .doc = "Run a program that was linked to PAPI 7.0's libpapi.so on "
                                    "mpitally's counting core"}};
    char help[MT_OPTION_COUNT][512];
    for (int i = 0; i < MT_OPTION_COUNT; i++) {
        const mt_option *option = &mt_option_table[i];
        snprintf(help[i], sizeof help[i], "%s [%s]", option->help, option->variable);
        flags[i] = (struct argp_option){
            .name = option->name, .key = key_of(i), .arg = option->argument, .doc = help[i]};
    }
    const struct argp parser = {
        .options = flags,
        .parser = parse_argument,
        .args_doc = "PROGRAM [ARGUMENT...]",
        .doc = "Run PROGRAM and trace its MPI calls:\n\n"
               "  mpirun -np 4 mpitally record ./app input.dat\v"
               "A flag overrides the variable in brackets, which also serves programs linked with "
               "-lmpitally. The exit status is the program's own.",
    };
    argv[0] = "mpitally record";
    argp_err_exit_status = MT_EXIT_USAGE;
    argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, wanted);
}

static mt_status export(const char *variable, const char *value)
{
    return setenv(variable, value, 1) == 0 ? MT_OK : mt_fail_memory();
}

static mt_status export_flags(const request *wanted)
{
    /* Repeated lists of events add up, so the last argument is not the whole value. */
    char events[MT_MAX_REQUESTED_EVENTS * MT_EVENT_NAME_SIZE] = "", *end = events;
    for (int i = 0; i < wanted->options.event_count; i++)
        end = stpcpy(stpcpy(end, i ? "," : ""), wanted->options.events[i]);
    for (int i = 0; i < MT_OPTION_COUNT; i++) {
        const mt_option *option = &mt_option_table[i];
        if (wanted->given[i])
            MT_TRY(export(option->variable, option->letter == 'e' ? events : wanted->given[i]));
    }
    return MT_OK;
}

/* A script may change directory before it starts the real program. */
static mt_status export_absolute_output(const char *output)
{
    char directory[PATH_MAX], absolute[2 * PATH_MAX];
    if (!*output)
        return MT_OK;
    if (*output == '/' || !getcwd(directory, sizeof directory))
        return export("MPITALLY_OUTPUT", output);
    snprintf(absolute, sizeof absolute, "%s/%s", strcmp(directory, "/") ? directory : "", output);
    return export("MPITALLY_OUTPUT", absolute);
}

/* The runtime warns of unknown names, once for the job. */
static void refuse_malformed_variable(mt_status status, const char *text)
{
    if (status == MT_ERR_NOT_FOUND)
        return;
    mt_say("%s", text);
    exit(MT_EXIT_USAGE);
}

static mt_status arrange(request *wanted)
{
    MT_TRY(export_flags(wanted));
    mt_options_load(&wanted->options, refuse_malformed_variable);
    MT_TRY(export_absolute_output(wanted->options.output));
    MT_TRY(export(MT_RECORD_VARIABLE, "1"));
    if (wanted->replaces_papi)
        MT_TRY(mt_preload_replace_papi());
    return mt_preload_arrange();
}

static int explain_failed_exec(const char *program)
{
    int cause = errno;
    size_t name_length = strcspn(program, "=/");
    if (cause == ENOENT && program[name_length] == '=')
        mt_say("cannot run %.*s=...: to set a variable, put 'env' before it", (int)name_length,
               program);
    else if (cause == ENOENT && !strchr(program, '/') && access(program, X_OK) == 0)
        mt_say("cannot run %s: it is not in PATH; did you mean ./%s?", program, program);
    else
        mt_say("cannot run %s: %s", program, strerror(cause));
    return cause == ENOENT ? MT_EXIT_NO_PROGRAM : MT_EXIT_CANNOT_RUN;
}

static void explain_absence(const char *program)
{
    const char *obstacle = mt_program_preload_obstacle(program);
    if (mt_role_is_disabled())
        mt_say(MT_DISABLE_VARIABLE " is set, so %s runs unrecorded", program);
    else if (obstacle)
        mt_say("%s %s, so the wrapper cannot be preloaded into it and its own MPI calls will not "
               "be recorded; link it with -lmpitally",
               program, obstacle);
}

int mt_record_main(int argc, char **argv)
{
    request wanted = {0};
    parse_arguments(argc, argv, &wanted);
    if (!mt_role_is_disabled() && arrange(&wanted) != MT_OK) {
        mt_say("%s", mt_error_text());
        return MT_EXIT_UNUSABLE;
    }
    const char *program = wanted.command[0];
    if (mt_launch_speaks_for_job())
        explain_absence(program);
    execvp(program, wanted.command);
    return explain_failed_exec(program);
}
