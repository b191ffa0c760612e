/* mpitally diff DIR DIR... */
#include "render/terminal/diff.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/quantity.h"
#include "cli/commands.h"

enum { KEY_FAIL_ABOVE = 0x100 };

typedef struct {
    char **paths;
    size_t count, top;
    double limit_percent; /* NAN: none */
} request;

static double parse_percent(struct argp_state *state, const char *text)
{
    char *end;
    double percent = strtod(text, &end);
    bool is_number = end > text && isfinite(percent) && percent >= 0;
    end += strspn(end, " ");
    bool has_sign = *end == '%';
    end += has_sign;
    if (!is_number || end[strspn(end, " ")])
        argp_error(state, "--fail-above takes a percentage, such as 5%% or 2.5%%");
    if (!has_sign && percent > 0 && percent < 1)
        argp_error(state, "--fail-above %g is ambiguous: write %g%% or %g%%", percent,
                   100 * percent, percent);
    return percent;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    request *asked = state->input;
    if (key == KEY_FAIL_ABOVE) {
        asked->limit_percent = parse_percent(state, argument);
    } else if (key == 'n') {
        asked->top = mt_command_parse_count(state, "--top", argument, MT_MAX_TOP);
    } else if (key == ARGP_KEY_ARGS) {
        asked->paths = state->argv + state->next;
        asked->count = (size_t)(state->argc - state->next);
    } else if (key == ARGP_KEY_END && asked->count < 2) {
        argp_error(state, "name two or more runs, the reference first");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option options[] = {
    {"fail-above", KEY_FAIL_ABOVE, "PERCENT", 0,
     "Exit with status 3 if a run's wall time exceeds the first's by more than this, as in 5%", 0},
    {"top", 'n', "N", 0, "Show the N largest changes in each table (default 5)", 0},
    {0},
};

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "DIR DIR...",
    .doc =
        "Compare runs with the first: what got slower, by the program's functions, state, MPI "
        "function, call site, region and "
        "counter.\vRuns with different numbers of ranks get a scaling table. Under --fail-above, "
        "an incomplete run never passes."};

static int judge(const request *asked, const mt_diff_run *runs)
{
    int verdict = MT_EXIT_DONE;
    for (const mt_diff_run *run = runs; run < runs + asked->count; run++) {
        double percent = 100 * mt_diff_slowdown(&runs->job, &run->job);
        if (runs->job.info.complete && percent > asked->limit_percent + 1e-9) {
            mt_say("%s takes %.4g%% more time than %s, which is above %g%%", run->name, percent,
                   runs->name, asked->limit_percent);
            verdict = MT_EXIT_EXCEEDED;
        } else if (!run->job.info.complete || isnan(percent)) {
            mt_say("%s is incomplete, so --fail-above cannot judge by it", run->name);
            verdict = verdict == MT_EXIT_DONE ? MT_EXIT_INPUT : verdict;
        }
    }
    return verdict;
}

static mt_status compare(const request *asked, mt_diff_run *runs)
{
    for (size_t i = 0; i < asked->count; i++) {
        runs[i].name = asked->paths[i];
        char path[PATH_MAX];
        MT_TRY(mt_parse_path(runs[i].name, path));
        MT_TRY(mt_job_open(path, &runs[i].job));
        MT_TRY(mt_report_open(&runs[i].job, false, &runs[i].report));
    }
    return mt_terminal_diff(stdout, runs, asked->count, asked->top);
}

int mt_diff_command(int argc, char **argv)
{
    request asked = {.top = MT_REPORT_TOP, .limit_percent = NAN};
    mt_command_parse(&parser, argc, argv, &asked);
    mt_diff_run *runs = calloc(asked.count + 1, sizeof *runs);
    if (!runs)
        return mt_command_finish(mt_fail_memory());
    mt_status status = compare(&asked, runs);
    fflush(stdout);
    int verdict =
        status == MT_OK && !isnan(asked.limit_percent) ? judge(&asked, runs) : MT_EXIT_DONE;
    for (size_t i = 0; i < asked.count; i++) {
        mt_report_close(&runs[i].report);
        mt_job_close(&runs[i].job);
    }
    free(runs);
    int result = mt_command_finish(status);
    return result == MT_EXIT_DONE ? verdict : result;
}
