#include "cli/jobs/jobs.h"

#include <pwd.h>
#include <strings.h>

#include "base/date.h"
#include "base/text.h"
#include "cli/commands.h"
#include "jobs/centre.h"
#include "jobs/log_directory.h"
#include "jobs/render.h"
#include "jobs/sentences.h"
#include "jobs/tables.h"
#include "model/output.h"
#include "render/text/sheet.h"

enum { KEY_SINCE = 0x100, KEY_HTML, KEY_TABLE };
enum { DEFAULT_TOP = 10 };

typedef struct {
    const char *directory;
    char usual_directory[PATH_MAX], html[PATH_MAX];
    mt_jobs_filter filter;
    const mt_jobs_table *table; /* for scripts; NULL for people */
    mt_sheet_format format;
    size_t top; /* 0 if none was given */
} request;

static uid_t parse_user(struct argp_state *state, char *argument)
{
    char *name = mt_text_trim(argument), *end;
    const struct passwd *user = getpwnam(name);
    unsigned long number = strtoul(name, &end, 10);
    if (!user && (*end || end == name || number >= (uid_t)-1))
        argp_error(state, "--user: there is no user '%s'", name);
    return user ? user->pw_uid : (uid_t)number;
}

/* "user" is as good as "users". */
static const mt_jobs_table *parse_table(struct argp_state *state, const char *name)
{
    for (const mt_jobs_table *table = mt_jobs_tables; table->name; table++)
        if (!strncasecmp(name, table->name, strlen(name)) &&
            strlen(name) + 1 >= strlen(table->name))
            return table;
    argp_error(state, "--table takes jobs, users, programs, slower or nodes");
    return NULL;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    request *asked = state->input;
    if (key == 'u') {
        asked->filter.has_user = true;
        asked->filter.user = parse_user(state, argument);
    } else if (key == KEY_SINCE) {
        if (mt_parse_date(argument, &asked->filter.since_epoch_ns) != MT_OK)
            argp_error(state, "--since: %s", mt_error_text());
    } else if (key == 'f') {
        if (strcasecmp(argument, "csv") != 0 && strcasecmp(argument, "json") != 0)
            argp_error(state, "--format takes csv or json");
        asked->format = strcasecmp(argument, "csv") == 0 ? MT_SHEET_CSV : MT_SHEET_JSON;
        asked->table = asked->table ? asked->table : mt_jobs_tables;
    } else if (key == KEY_TABLE) {
        asked->table = parse_table(state, argument);
    } else if (key == KEY_HTML) {
        mt_command_parse_path(state, "--html", argument, asked->html);
    } else if (key == 'n') {
        asked->top = mt_command_parse_count(state, "--top", argument, MT_MAX_TOP);
    } else if (key == ARGP_KEY_NO_ARGS) {
        if (mt_log_directory_find(asked->usual_directory) != MT_OK)
            argp_error(state, "name the log directory: %s", mt_error_text());
        asked->directory = asked->usual_directory;
    } else {
        return mt_command_parse_directory(key, argument, state, &asked->directory);
    }
    return 0;
}

static const struct argp_option options[] = {
    {"user", 'u', "NAME", 0, "Only this user's jobs", 0},
    {"since", KEY_SINCE, "DATE", 0,
     "Only jobs that began then or later, as in 2026-03-31, '2026-03-31 14:00', yesterday or 7d",
     0},
    {"format", 'f', "csv|json", 0, "Print a table for scripts, with a row for each job", 0},
    {"table", KEY_TABLE, "TABLE", 0,
     "The table for scripts: jobs (default), users, programs, slower or nodes", 0},
    {"html", KEY_HTML, "FILE", 0, "Also write one page, which works offline; - prints it alone", 0},
    {"top", 'n', "N", 0, "Show the first N of each list (default 10, and all for scripts)", 0},
    {0},
};

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "[LOGDIR]",
    .doc = "Rank the jobs in a centre's log directory by lost core-hours, also by user and by "
           "program, and name the programs that got slower and the nodes that are slow."
           "\vLOGDIR is by default $MPITALLY_LOG_DIR, or else the one that the centre has set. A "
           "log that cannot be used is named on standard error and skipped. 'mpitally report LOG' "
           "gives one job's report."};

static mt_status write_page(const request *asked, const mt_listing *listing)
{
    mt_output output;
    const mt_job named = {.run.directory = asked->directory};
    MT_TRY(mt_output_open(&output, &named, asked->html, ".html"));
    return mt_output_close(&output, mt_jobs_write_page(output.stream, listing, asked->directory));
}

static void say_line(mt_lines *lines, const char *label, const char *text)
{
    (void)lines, (void)label;
    mt_say("not listed: %s", text);
}

static mt_status print_table(const request *asked, const mt_listing *listing)
{
    mt_jobs_omissions(listing, &(mt_lines){say_line});
    mt_sheet sheet = mt_sheet_begin(stdout, asked->format, asked->table->columns);
    MT_TRY(mt_jobs_table_fill(asked->table, listing, asked->top ?: SIZE_MAX, &sheet.rows));
    mt_sheet_end(&sheet);
    return MT_OK;
}

static mt_status list(const request *asked, mt_centre *centre)
{
    MT_TRY(mt_centre_open(asked->directory, asked->filter, centre));
    if (*asked->html)
        MT_TRY(write_page(asked, &centre->listing));
    if (!strcmp(asked->html, "-"))
        return MT_OK;
    return asked->table ? print_table(asked, &centre->listing)
                        : mt_jobs_print(stdout, &centre->listing, asked->top ?: DEFAULT_TOP);
}

int mt_jobs_command(int argc, char **argv)
{
    request asked = {0};
    mt_command_parse(&parser, argc, argv, &asked);
    mt_centre centre;
    mt_status status = list(&asked, &centre);
    mt_centre_close(&centre);
    return mt_command_finish(status);
}
