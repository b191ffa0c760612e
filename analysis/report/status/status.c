#include "report/status/status.h"

#include <argp.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/quantity.h"
#include "report/status/cause.h"
#include "report/status/screen.h"

enum { DEFAULT_PAUSE_SECONDS = 2, MIN_PAUSE_NS = 10000000 };

typedef struct {
    char *directory;
    int64_t pause_ns; /* 0: look once */
    bool show_all;
} request;

mt_status mt_status_explain(const char *directory, char **sentences)
{
    mt_scene scene = {0};
    mt_places *places = NULL;
    mt_status status = mt_scene_read(&scene, directory, &places);
    if (status == MT_OK)
        status = mt_cause_tell(&scene, sentences);
    mt_scene_free(&scene);
    mt_places_free(&places);
    return status;
}

static mt_status look(const request *asked, mt_places **places, bool *is_running)
{
    mt_scene scene = {0};
    char *text = NULL;
    mt_status status = mt_scene_read(&scene, asked->directory, places);
    if (status == MT_OK)
        status = mt_screen_draw(&scene, mt_clock_ns(CLOCK_REALTIME), asked->show_all, &text);
    *is_running = mt_scene_count(&scene, MT_FATE_ALIVE) > 0;
    bool redraws = asked->pause_ns && isatty(STDOUT_FILENO);
    const char *after = asked->pause_ns && *is_running && !redraws ? "\n" : "";
    if (status == MT_OK &&
        (printf("%s%s%s", redraws ? "\033[H\033[J" : "", text, after) < 0 || fflush(stdout) != 0))
        status = mt_fail(MT_ERR_SYSTEM, "cannot write the output: %m");
    free(text);
    mt_scene_free(&scene);
    return status;
}

/* A job.h5 does not hold what the diagnosis needs, but the traces beside it do. */
static char *directory_of(char *path)
{
    static char here[] = ".";
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || strcmp(basename(path), "job.h5") != 0)
        return path;
    *basename(path) = '\0';
    return *path ? path : here;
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
        if (asked->directory)
            argp_error(state, "give one directory; a time is written --watch=TIME");
        asked->directory = directory_of(argument);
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
    mt_status status;
    while ((status = look(&asked, &places, &is_running)) == MT_OK && is_running && asked.pause_ns)
        nanosleep(&pause, NULL);
    mt_places_free(&places);
    if (status != MT_OK)
        mt_say("%s", mt_error_text());
    return status == MT_OK ? 0 : 1;
}
