/* mpitally status DIR */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/quantity.h"
#include "cli/commands.h"
#include "model/logged_job.h"
#include "status/screen.h"

enum { DEFAULT_PAUSE_SECONDS = 2, MIN_PAUSE_NS = 10000000 };

typedef struct {
    char directory[PATH_MAX];
    int64_t pause_ns; /* 0: look once */
    bool show_all;
} request;

static mt_status look(const request *asked, mt_places **places, bool *is_running)
{
    mt_snapshot snapshot = {0};
    char *text = NULL;
    mt_status status = mt_snapshot_read(&snapshot, asked->directory, places);
    if (status == MT_OK)
        status = mt_screen_draw(&snapshot, mt_clock_ns(CLOCK_REALTIME), asked->show_all, &text);
    *is_running = mt_snapshot_count(&snapshot, MT_RANK_ALIVE) > 0;
    bool redraws = asked->pause_ns && isatty(STDOUT_FILENO);
    const char *after = asked->pause_ns && *is_running && !redraws ? "\n" : "";
    if (status == MT_OK &&
        (printf("%s%s%s", redraws ? "\033[H\033[J" : "", text, after) < 0 || fflush(stdout) != 0))
        status = mt_fail(MT_ERR_SYSTEM, "cannot write the output: %m");
    free(text);
    mt_snapshot_free(&snapshot);
    return status;
}

/* A job.h5 does not hold what the diagnosis needs, but the traces beside it do. */
static void drop_job_file(char path[PATH_MAX])
{
    struct stat facts;
    char *name = basename(path);
    if (stat(path, &facts) == 0 && S_ISREG(facts.st_mode) && strcmp(name, "job.h5") == 0)
        snprintf(name, sizeof "job.h5", "%s", name == path ? "." : "");
}

/* A centre's log stands for the directory that it is unpacked to. */
static mt_status unpack_log(char path[PATH_MAX], mt_job *logged)
{
    MT_TRY(mt_logged_job_open(path, logged));
    if (!logged->last_states)
        return mt_fail(MT_ERR_NOT_FOUND, "%s %s; 'mpitally report' reads it", path,
                       mt_job_is_finished(logged) ? "is the log of a job that finished"
                                                  : "does not tell who waited for whom");
    snprintf(path, PATH_MAX, "%s", logged->last_states);
    return MT_OK;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    request *asked = state->input;
    switch (key) {
    case 'a':
        asked->show_all = true;
        return 0;
    case 'w':
        asked->pause_ns = DEFAULT_PAUSE_SECONDS * MT_NS_PER_SECOND;
        if (argument && mt_parse_ns(argument, &asked->pause_ns) != MT_OK)
            argp_error(state, "--watch: %s", mt_error_text());
        if (asked->pause_ns < MIN_PAUSE_NS)
            argp_error(state, "--watch: the least time is 10ms");
        return 0;
    case ARGP_KEY_ARG:
        if (state->arg_num > 0)
            argp_error(state, "give one directory; a time is written --watch=TIME");
        mt_command_parse_path(state, "DIR", argument, asked->directory);
        drop_job_file(asked->directory);
        return 0;
    case ARGP_KEY_NO_ARGS:
        argp_error(state, "give the directory of a run");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

int mt_status_command(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"watch", 'w', "TIME", OPTION_ARG_OPTIONAL,
         "Look again every 2s, or every TIME, until no rank is running", 0},
        {"all", 'a', NULL, 0, "Show every peer and tag, however many lines that takes", 0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse,
        .args_doc = "DIR",
        .doc = "Show where each rank of a running, hung or killed job stands, and name the cause.",
    };
    request asked = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &asked);
    mt_places *places = NULL;
    struct timespec pause = {asked.pause_ns / MT_NS_PER_SECOND, asked.pause_ns % MT_NS_PER_SECOND};
    bool is_running;
    mt_job logged = {0};
    mt_status status =
        mt_logged_job_is_log(asked.directory) ? unpack_log(asked.directory, &logged) : MT_OK;
    while (status == MT_OK && (status = look(&asked, &places, &is_running)) == MT_OK &&
           is_running && asked.pause_ns)
        nanosleep(&pause, NULL);
    mt_job_close(&logged);
    mt_places_free(&places);
    if (status != MT_OK)
        mt_say("%s", mt_error_text());
    return status == MT_OK ? MT_EXIT_DONE : MT_EXIT_INPUT;
}
