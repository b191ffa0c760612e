/* mpitally query DIR TABLE */
#include "report/query/query.h"

#include <string.h>

#include "cli/commands.h"
#include "model/rows.h"

typedef struct {
    const char *directory;
    const mt_query *query;
    const mt_query_group *group;
    mt_sheet_format format;
} request;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    request *asked = state->input;
    if (key == 'f') {
        if (strcasecmp(argument, "csv") != 0 && strcasecmp(argument, "json") != 0)
            argp_error(state, "--format takes csv or json");
        asked->format = strcasecmp(argument, "csv") == 0 ? MT_SHEET_CSV : MT_SHEET_JSON;
    } else if (key == ARGP_KEY_ARG && state->arg_num == 1) {
        if (mt_query_find(argument, &asked->query, &asked->group) != MT_OK) {
            mt_say("%s", mt_error_text());
            exit(MT_EXIT_USAGE);
        }
    } else if (key == ARGP_KEY_END && !asked->query) {
        argp_error(state, "name a directory and then a table, such as 'summary'");
    } else {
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
    for (int group = 0; group < MT_QUERY_GROUPS; group++)
        for (const mt_query *query = mt_query_groups[group].queries; query->name; query++)
            fprintf(stream, "  %-18s %s\n", query->name, query->description);
    fprintf(stream, "\n%s", text);
    fclose(stream);
    return list;
}

static const struct argp_option options[] = {
    {"format", 'f', "csv|json", 0, "CSV with a header row (default), or an array of objects", 0},
    {0},
};

static const struct argp parser = {
    .options = options,
    .parser = parse,
    .args_doc = "DIR TABLE",
    .doc = "Print one table of the run in DIR, which may also be a job.h5."
           "\vWhat was not measured is an empty field, or null. Whatever makes the figures partial "
           "is said on standard error.",
    .help_filter = list_tables};

int mt_query_command(int argc, char **argv)
{
    request asked = {0};
    mt_command_parse(&parser, argc, argv, &asked);
    mt_job job;
    mt_status status = mt_job_open(asked.directory, &job);
    if (status == MT_OK) {
        mt_command_warn(&job, asked.group->needs_timeline || !strcmp(asked.query->name, "summary"));
        status = mt_query_print(asked.query, &job, asked.format, stdout);
    }
    mt_job_close(&job);
    return mt_command_finish(status);
}
