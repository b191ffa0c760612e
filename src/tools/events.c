/* mpitally events: what this machine can count, and why not the rest. */
#include <argp.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "core/event_group.h"
#include "core/user_events/file.h"
#include "tools/check.h"
#include "tools/survey.h"

enum {
    WIDTH = 100,
    INDENT = 15,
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

static void print_sections(const mt_survey *survey, bool of_node)
{
    for (size_t i = 0; i < survey->sections.count; i++) {
        const mt_section *section = &survey->sections.rows[i];
        if (section->is_node != of_node || (!section->absence && !section->verdicts.count))
            continue;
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
}

/* The names that the group gives here, on one line. */
static mt_status resolve(const mt_event_group *group, const mt_event_set *beside,
                         char text[TEXT_SIZE])
{
    const char *names[MT_EVENT_GROUP_SIZE + 1];
    MT_TRY(mt_event_group_resolve(group, beside, names));
    for (size_t i = 0, used = 0; names[i]; i++)
        used += (size_t)snprintf(text + used, TEXT_SIZE - used, "%s%s", i ? " " : "", names[i]);
    return MT_OK;
}

static mt_status print_groups(void)
{
    mt_event_set *empty;
    MT_TRY(mt_event_set_create(&empty));
    for (const mt_event_group *group = mt_event_groups;
         group < mt_event_groups + MT_EVENT_GROUP_COUNT; group++) {
        char text[TEXT_SIZE] = "";
        if (resolve(group, empty, text) != MT_OK)
            snprintf(text, sizeof text, "not here: %s", mt_error_text());
        print_line("  %-*s %s", INDENT - 3, group->name, group->description);
        print_wrapped(text);
    }
    mt_event_set_destroy(empty);
    return MT_OK;
}

static mt_status print_summary(const mt_survey *survey)
{
    puts("Counted for each thread");
    print_sections(survey, false);
    puts("\nCounted for the whole node, other jobs included");
    print_sections(survey, true);
    puts("\nGroups, for 'mpitally record -e GROUP'");
    MT_TRY(print_groups());
    puts("\n'mpitally events --all' lists each event; 'mpitally events NAME...' checks those you "
         "name;\n'mpitally events --check' tests the presets on work whose counts are known.");
    return MT_OK;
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

static mt_status print_all(const mt_survey *survey)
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
    return MT_OK;
}

static bool check_event(mt_event_set *together, const char *name)
{
    const mt_event *event = NULL;
    bool counts =
        mt_event_find(name, &event) == MT_OK &&
        (mt_event_set_index(together, event) >= 0 || mt_event_set_add(together, event) == MT_OK);
    print_verdict(event ? mt_event_name(event) : name, event, counts ? NULL : mt_error_text());
    return counts;
}

static bool check_group(mt_event_set *together, const mt_event_group *group)
{
    const char *names[MT_EVENT_GROUP_SIZE + 1];
    bool counts = mt_event_group_resolve(group, together, names) == MT_OK;
    if (!counts)
        print_verdict(group->name, NULL, mt_error_text());
    for (const char **name = names; *name; name++)
        counts &= check_event(together, *name);
    return counts;
}

static bool check_component(mt_event_set *together, const mt_component *component)
{
    bool counts = component->probe() == MT_OK;
    if (!counts)
        print_verdict(component->name, NULL, mt_error_text());
    const mt_counter *counter;
    for (size_t i = 0; (counter = component->list(i)); i++)
        counts &= check_event(together, counter->name);
    return counts;
}

/* Takes what `record -e` does. */
static bool check_name(mt_event_set *together, const char *name)
{
    const mt_event_group *group = mt_event_group_find(name);
    for (const mt_component *const *each = mt_components + 1; *each; each++)
        if (!(*each)->is_local && !strcasecmp(name, (*each)->name))
            return check_component(together, *each);
    return group ? check_group(together, group) : check_event(together, name);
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
        status = (lists_all ? print_all : print_summary)(&survey);
    mt_survey_free(&survey);
    return status;
}

/* ---- The check ---- */

static mt_status check_presets(int *wrong)
{
    static const char *const words[] = {
        [MT_CHECK_RIGHT] = "right", [MT_CHECK_WRONG] = "WRONG", [MT_CHECK_ABSENT] = "absent"};
    if (!mt_check_kernel_count())
        return mt_fail(MT_ERR_UNAVAILABLE, "the check has kernels for x86-64 and AArch64 only");
    int counts[MT_COUNT(words)] = {0};
    mt_check check;
    for (size_t i = 0; mt_check_preset(i, &check); i++) {
        print_line("%-7s%-14s%s", words[check.verdict], check.preset, check.text);
        counts[check.verdict]++;
    }
    *wrong = counts[MT_CHECK_WRONG];
    if (!counts[MT_CHECK_RIGHT] && !*wrong)
        return mt_fail(MT_ERR_UNAVAILABLE, "nothing was checked: none of these counts here");
    printf("\nOn %zu kernels of known work: %d right, %d wrong, %d absent. The other presets have "
           "no such test.\n",
           mt_check_kernel_count(), counts[MT_CHECK_RIGHT], *wrong, counts[MT_CHECK_ABSENT]);
    return MT_OK;
}

/* The input is the key of the one option. */
static error_t parse(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    int *task = state->input;
    if ((key == 'a' || key == 'c') && *task && *task != key)
        argp_error(state, "--all and --check do not go together");
    else if (key == 'a' || key == 'c')
        *task = key;
    else if (key == 'h')
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    else if (key == ARGP_KEY_ARG && *task)
        argp_error(state, "%s takes no names", *task == 'a' ? "--all" : "--check");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

int main(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"all", 'a', NULL, 0, "List every event, a line each, with what it counts or why not", 0},
        {"check", 'c', NULL, 0,
         "Count loops of known work, and say which presets are right on this CPU; exit with 1 if "
         "one is wrong, or none counts",
         0},
        {.key = 'h', .flags = OPTION_HIDDEN},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse,
        .args_doc = "[EVENT[,EVENT]...]",
        .doc = "Show what this machine can count, and why not the rest. Each event is tried.\v"
               "Given events or groups, check that they can be counted together, and exit with 1 "
               "if not.",
    };
    static char command[] = "mpitally events";
    argv[0] = program_invocation_name = program_invocation_short_name = command;
    argp_err_exit_status = 2;
    int task = 0, first, refused = 0;
    argp_parse(&parser, argc, argv, 0, &first, &task);
    mt_user_events_load(mt_say);

    mt_status status = task == 'c'    ? check_presets(&refused)
                       : first < argc ? check_names(argv + first, argc - first, &refused)
                                      : list(task == 'a');
    if (status == MT_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = mt_fail(MT_ERR_SYSTEM, "cannot write the output: %m");
    fflush(stdout);
    if (status != MT_OK)
        mt_say("%s", mt_error_text());
    return status == MT_ERR_INVALID ? 2 : status != MT_OK || refused;
}
