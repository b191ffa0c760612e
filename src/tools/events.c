/* mpitally events: what this machine can count, and why not the rest. */
#include <argp.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "core/event_set.h"
#include "tools/survey.h"

enum {
    WIDTH = 100,
    INDENT = 14,
    NAME_LINES = 2,
    PRESET_LINES = 8,
    MAX_REASONS = 3,
    TEXT_SIZE = 4096
};

/* Names and reasons may hold text from the user, from /sys or from a command. */
MT_PRINTF(1) static void print_line(const char *format, ...)
{
    char text[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    mt_text_defuse(text);
    puts(text);
}

/* ---- The summary ---- */

static size_t count_refused(const mt_section *section, const char *refusal)
{
    size_t count = 0;
    for (size_t i = 0; i < section->verdicts.count; i++) {
        const char *own = section->verdicts.rows[i].refusal;
        count += own && (!refusal || strcmp(own, refusal) == 0);
    }
    return count;
}

static void print_countable(const mt_section *section, size_t left, int lines)
{
    char line[TEXT_SIZE] = "";
    for (size_t i = 0; left; i++) {
        if (section->verdicts.rows[i].refusal)
            continue;
        const char *name = mt_event_name(section->verdicts.rows[i].event);
        size_t used = strlen(line),
               room = WIDTH - INDENT - (lines == 1 ? strlen(" and 9999 more") : 0);
        if (used && used + strlen(name) + 1 > room) {
            if (--lines == 0)
                break;
            print_line("%*s%s", INDENT, "", line);
            used = 0;
        }
        snprintf(line + used, sizeof line - used, "%s%s", used ? " " : "", name);
        left--;
    }
    if (left)
        print_line("%*s%s and %zu more", INDENT, "", line, left);
    else if (*line)
        print_line("%*s%s", INDENT, "", line);
}

static void print_wrapped(const char *text)
{
    for (int indent = INDENT; *text; indent = INDENT + 2) {
        const char *space =
            strlen(text) > (size_t)(WIDTH - indent) ? memrchr(text, ' ', WIDTH - indent) : NULL;
        int length = (int)(space ? (size_t)(space - text) : strlen(text));
        print_line("%*s%.*s", indent, "", length, text);
        text += length + (space != NULL);
    }
}

static void print_refusals(const mt_section *section)
{
    const char *shown[MAX_REASONS];
    size_t shown_count = 0, left = count_refused(section, NULL);
    for (size_t i = 0; i < section->verdicts.count && shown_count < MAX_REASONS; i++) {
        const mt_verdict *verdict = &section->verdicts.rows[i];
        bool is_new = verdict->refusal;
        for (size_t j = 0; is_new && j < shown_count; j++)
            is_new = strcmp(shown[j], verdict->refusal) != 0;
        if (!is_new)
            continue;
        shown[shown_count++] = verdict->refusal;
        size_t count = count_refused(section, verdict->refusal);
        char text[TEXT_SIZE], others[32] = "";
        if (count > 1)
            snprintf(others, sizeof others, " and %zu more", count - 1);
        snprintf(text, sizeof text, "not %s%s: %s", mt_event_name(verdict->event), others,
                 verdict->refusal);
        print_wrapped(text);
        left -= count;
    }
    if (left)
        print_line("%*snot %zu more, for other reasons", INDENT, "", left);
}

static void print_summary(const mt_survey *survey)
{
    for (size_t i = 0; i < survey->sections.count; i++) {
        const mt_section *section = &survey->sections.rows[i];
        if (i == 0)
            puts("Counted for each thread");
        else if (section->is_node && !section[-1].is_node)
            puts("\nCounted for the whole node, other jobs included");
        if (section->absence) {
            print_line("  %-*s none: %s", INDENT - 3, section->title, section->absence);
            continue;
        }
        size_t countable = section->verdicts.count - count_refused(section, NULL);
        print_line("  %-*s %zu of %zu", INDENT - 3, section->title, countable,
                   section->verdicts.count);
        print_countable(section, countable, i == 0 ? PRESET_LINES : NAME_LINES);
        print_refusals(section);
    }
    puts("\n'mpitally events --all' lists each event; 'mpitally events NAME...' checks those you "
         "name.");
}

/* ---- One line an event ---- */

static void print_verdict(const char *name, const mt_event *event, const char *refusal)
{
    const mt_formula *formula;
    if (refusal || mt_event_formula(event, &formula) != MT_OK) {
        print_line("no   %-32s %s", name, refusal ?: mt_error_text());
        return;
    }
    const mt_counter *counter = mt_event_counter(event);
    const char *unit = mt_event_unit(event);
    print_line("yes  %-32s %s%s%s%s%s%s%s", name, mt_event_description(event),
               *formula->note ? ". " : "", formula->note, *unit ? " [" : "", unit, *unit ? "]" : "",
               counter && counter->flags & MT_COUNTER_NODE ? " (whole node)" : "");
}

static void print_all(const mt_survey *survey)
{
    for (size_t i = 0; i < survey->sections.count; i++) {
        const mt_section *section = &survey->sections.rows[i];
        if (section->absence)
            print_verdict(section->title, NULL, section->absence);
        for (size_t j = 0; j < section->verdicts.count; j++) {
            const mt_verdict *verdict = &section->verdicts.rows[j];
            print_verdict(mt_event_name(verdict->event), verdict->event, verdict->refusal);
        }
    }
}

static bool check_name(mt_event_set *together, const char *name)
{
    const mt_event *event = NULL;
    bool counts =
        mt_event_find(name, &event) == MT_OK &&
        (mt_event_set_index(together, event) >= 0 || mt_event_set_add(together, event) == MT_OK);
    print_verdict(event ? mt_event_name(event) : name, event, counts ? NULL : mt_error_text());
    return counts;
}

static mt_status check_names(char **lists, int count, int *refused)
{
    mt_event_set *together;
    MT_TRY(mt_event_set_create(&together));
    int checked = 0;
    for (int i = 0; i < count; i++)
        for (char *rest = lists[i], *name; (name = strsep(&rest, ","));)
            if (*(name = mt_text_trim(name))) {
                *refused += !check_name(together, name);
                checked++;
            }
    mt_event_set_destroy(together);
    return checked ? MT_OK : mt_fail(MT_ERR_INVALID, "the list of events is empty");
}

static mt_status list(bool lists_all)
{
    mt_survey survey = {0};
    mt_status status = mt_survey_take(&survey);
    if (status == MT_OK)
        (lists_all ? print_all : print_summary)(&survey);
    mt_survey_free(&survey);
    return status;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    bool *lists_all = state->input;
    if (key == 'a')
        *lists_all = true;
    else if (key == 'h')
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    else if (key == ARGP_KEY_ARG && *lists_all)
        argp_error(state, "--all takes no names");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int main(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"all", 'a', NULL, 0, "List every event, a line each, with what it counts or why not", 0},
        {.key = 'h', .flags = OPTION_HIDDEN},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse,
        .args_doc = "[EVENT[,EVENT]...]",
        .doc = "Show what this machine can count, and why not the rest. Each event is tried.\v"
               "Given events, check that they can be counted together, and exit with 1 if not.",
    };
    static char command[] = "mpitally events";
    argv[0] = program_invocation_name = program_invocation_short_name = command;
    argp_err_exit_status = 2;
    bool lists_all = false;
    int first, refused = 0;
    argp_parse(&parser, argc, argv, 0, &first, &lists_all);

    mt_status status =
        first < argc ? check_names(argv + first, argc - first, &refused) : list(lists_all);
    if (status == MT_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = mt_fail(MT_ERR_SYSTEM, "cannot write the output: %m");
    if (status != MT_OK)
        mt_say("%s", mt_error_text());
    return status == MT_ERR_INVALID ? 2 : status != MT_OK || refused;
}
