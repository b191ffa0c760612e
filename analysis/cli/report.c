/* mpitally report DIR */
#include "render/terminal/report.h"

#include "cli/commands.h"
#include "model/output.h"
#include "render/html/html.h"

enum { KEY_HTML = 0x100, KEY_NO_SOURCE };

typedef struct {
    const char *directory;
    char html[PATH_MAX]; /* "" for none */
    bool omits_source;
    size_t top;
    mt_window_request window;
} request;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    request *asked = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = &asked->window;
    else if (key == KEY_HTML)
        mt_command_parse_path(state, "--html", argument, asked->html);
    else if (key == KEY_NO_SOURCE)
        asked->omits_source = true;
    else if (key == 'n')
        asked->top = mt_command_parse_count(state, "--top", argument, MT_MAX_TOP);
    else
        return mt_command_parse_directory(key, argument, state, &asked->directory);
    return 0;
}

static const struct argp_option options[] = {
    {"html", KEY_HTML, "FILE", 0,
     "Also write one page with a timeline, which works offline; - prints the page alone", 0},
    {"no-source", KEY_NO_SOURCE, NULL, 0, "Keep the text of source lines out of the page", 0},
    {"top", 'n', "N", 0, "Show up to N rows in each table (default 5)", 0},
    {0},
};

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &mt_window_parser}, {0}},
    .args_doc = "DIR",
    .doc = "Say where the time of the run in DIR went, and which rank caused it."
           "\vDIR may be a job.h5, and the job may be finished, killed or still running."};

static mt_status write_page(const mt_report *report, const request *asked)
{
    mt_output page;
    MT_TRY(mt_output_open(&page, report->job, asked->html, ".html"));
    bool is_printed = page.stream == stdout;
    mt_status status = is_printed ? MT_OK : mt_terminal_report(stdout, report);
    if (status == MT_OK)
        status = mt_html_write(page.stream, report, !asked->omits_source);
    MT_TRY(mt_output_close(&page, status));
    fflush(stdout);
    if (!is_printed)
        mt_say("wrote %s", page.path);
    return MT_OK;
}

static mt_status show(const request *asked, mt_command_job *run, mt_report *report)
{
    MT_TRY(mt_command_open(asked->directory, &asked->window, *asked->html, run));
    MT_TRY(mt_report_open(run->job, true, report));
    report->top = asked->top;
    return *asked->html ? write_page(report, asked) : mt_terminal_report(stdout, report);
}

int mt_report_command(int argc, char **argv)
{
    request asked = {.top = MT_REPORT_TOP};
    mt_command_parse(&parser, argc, argv, &asked);
    mt_command_job run;
    mt_report report = {0};
    mt_status status = show(&asked, &run, &report);
    mt_report_close(&report);
    mt_command_close(&run);
    free(asked.window.ranks.rows);
    return mt_command_finish(status);
}
