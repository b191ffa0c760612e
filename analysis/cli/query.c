/* mpitally query DIR TABLE */
#include "views/query.h"

#include <strings.h>

#include "cli/commands.h"
#include "render/text/sheet.h"

enum { KEY_DESCRIBE = 0x100 };

typedef struct {
    const char *directory;
    const mt_view *table;
    mt_sheet_format format;
    bool describes;
    mt_window_request window;
} request;

static void parse_table(const char *name, request *asked)
{
    if (mt_query_find(name, &asked->table) != MT_OK) {
        mt_say("%s", mt_error_text());
        exit(MT_EXIT_USAGE);
    }
}

/* argp gives the options first. With --describe a directory is not needed, and does no harm. */
static error_t parse(int key, char *argument, struct argp_state *state)
{
    request *asked = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &asked->window;
    } else if (key == 'f') {
        if (strcasecmp(argument, "csv") != 0 && strcasecmp(argument, "json") != 0)
            argp_error(state, "--format takes csv or json");
        asked->format = strcasecmp(argument, "csv") == 0 ? MT_SHEET_CSV : MT_SHEET_JSON;
    } else if (key == KEY_DESCRIBE) {
        asked->describes = true;
    } else if (key == ARGP_KEY_ARG &&
               (state->arg_num == 1 ||
                (state->arg_num == 0 && asked->describes && state->next == state->argc))) {
        parse_table(argument, asked);
    } else if (key == ARGP_KEY_END && !asked->table && !asked->describes) {
        argp_error(state, "name a directory and then a table, such as 'summary'");
    } else if (key != ARGP_KEY_NO_ARGS || !asked->describes) {
        return mt_command_parse_directory(key, argument, state, &asked->directory);
    }
    return 0;
}

static char *list_tables(int key, const char *text, void *input)
{
    (void)input;
    char *list;
    size_t size;
    FILE *stream = key == ARGP_KEY_HELP_POST_DOC ? open_memstream(&list, &size) : NULL;
    if (!stream)
        return (char *)text;
    fputs("Tables:\n", stream);
    for (const mt_view *const *table = mt_views; *table; table++)
        if ((*table)->name)
            fprintf(stream, "  %-18s %s\n", (*table)->name, (*table)->description);
    fprintf(stream, "\n%s", text);
    fclose(stream);
    return list;
}

static const struct argp_option options[] = {
    {"format", 'f', "csv|json", 0, "CSV with a header row (default), or an array of objects", 0},
    {"describe", KEY_DESCRIBE, NULL, 0,
     "Print the unit and meaning of each column of the table, or of all tables", 0},
    {0},
};

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .children = (const struct argp_child[]){{.argp = &mt_window_parser}, {0}},
    .args_doc = "DIR TABLE\n--describe [TABLE]",
    .doc = "Print one table of the run in DIR, which may also be a job.h5."
           "\vWhat was not measured is an empty field, or null. Whatever makes the figures partial "
           "is said on standard error.",
    .help_filter = list_tables};

static mt_status describe(const request *asked)
{
    mt_sheet sheet = mt_sheet_begin(stdout, asked->format, mt_description_columns);
    MT_TRY(mt_query_describe(asked->table, &sheet.rows));
    mt_sheet_end(&sheet);
    return MT_OK;
}

static mt_status print_rows(const request *asked, const mt_report *report, mt_view_columns *columns)
{
    MT_TRY(mt_query_columns(report, asked->table, columns));
    mt_sheet sheet = mt_sheet_begin(stdout, asked->format, columns->rows);
    MT_TRY(asked->table->fill(report, &sheet.rows));
    mt_sheet_end(&sheet);
    return MT_OK;
}

static mt_status print(const request *asked, mt_command_job *run, mt_report *report)
{
    const mt_view *table = asked->table;
    MT_TRY(mt_command_open(asked->directory, &asked->window, table->needs_merge, run));
    const mt_job *job = run->job;
    mt_command_warn(job, table->needs_timeline);
    MT_TRY(mt_report_open(job, table->needs_diagnosis, report));
    const char *absence = mt_query_absence(job, table);
    if (absence)
        mt_say("%s", absence);
    mt_view_columns columns = {0};
    mt_status status = print_rows(asked, report, &columns);
    free(columns.rows);
    return status;
}

int mt_query_command(int argc, char **argv)
{
    request asked = {0};
    mt_command_parse(&parser, argc, argv, &asked);
    if (asked.describes)
        return mt_command_finish(describe(&asked));
    mt_command_job run;
    mt_report report = {0};
    mt_status status = print(&asked, &run, &report);
    mt_report_close(&report);
    mt_command_close(&run);
    free(asked.window.ranks.rows);
    return mt_command_finish(status);
}
