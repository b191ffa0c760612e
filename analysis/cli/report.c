/* mpitally report DIR */
#include "report/terminal/report.h"

#include <stdlib.h>

#include "cli/commands.h"
#include "report/html/html.h"
#include "report/status/status.h"

enum { KEY_HTML = 0x100 };

typedef struct {
    const char *directory, *html;
    size_t top;
} request;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    request *asked = state->input;
    if (key == KEY_HTML)
        asked->html = argument;
    else if (key == 'n')
        asked->top = mt_command_parse_count(state, "--top", argument, MT_MAX_TOP);
    else
        return mt_command_parse_directory(key, argument, state, &asked->directory);
    return 0;
}

static const struct argp_option options[] = {
    {"html", KEY_HTML, "FILE", 0, "Also write one page with a timeline, which works offline", 0},
    {"top", 'n', "N", 0, "Show up to N rows in each table (default 5)", 0},
    {0},
};

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "DIR",
    .doc = "Say where the time of the run in DIR went, and which rank caused it."
           "\vDIR may be a job.h5, and the job may be finished, killed or still running."};

/* The cause of a standstill needs the rank files. Without it the report is still of use. */
static mt_status print(const mt_job *job, const mt_findings *findings, size_t top)
{
    char *standstill = NULL;
    if (!mt_job_is_finished(job) && job->run.files.count > 0 &&
        mt_status_explain(job->run.directory, &standstill) != MT_OK)
        standstill = NULL;
    mt_status status = mt_report_print(stdout, job, findings, standstill, top);
    free(standstill);
    return status;
}

static mt_status report(const request *asked, mt_job *job, mt_findings *findings)
{
    MT_TRY(mt_job_open(asked->directory, job));
    MT_TRY(mt_findings_make(job, findings));
    MT_TRY(print(job, findings, asked->top));
    if (!asked->html)
        return MT_OK;
    MT_TRY(mt_html_write(job, findings, asked->html));
    fflush(stdout);
    mt_say("wrote %s", asked->html);
    return MT_OK;
}

int mt_report_command(int argc, char **argv)
{
    request asked = {.top = MT_REPORT_TOP};
    mt_command_parse(&parser, argc, argv, &asked);
    mt_job job;
    mt_findings findings = {0};
    mt_status status = report(&asked, &job, &findings);
    mt_findings_free(&findings);
    mt_job_close(&job);
    return mt_command_finish(status);
}
