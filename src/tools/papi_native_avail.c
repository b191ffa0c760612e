#include <stdio.h>
#include <string.h>

#include "components/perf_event/perf_event.h"
#include "core/event.h"
#include "tools/tool.h"

enum { NO_QUALIFIERS = 0x100, NO_GROUPS, BOX_WIDTH = 76, NAME_INDENT = 4, TEXT_INDENT = 11 };

static const struct argp_option options[] = {
    {"check", 'c', NULL, 0, "Try each event and unit mask, and mark with <NA> those that fail", 0},
    {"event", 'e', "NAME", 0, "Describe one event", 0},
    {"include", 'i', "TEXT", 0, "List only the events whose names contain TEXT", 0},
    {"exclude", 'x', "TEXT", 0, "Leave out the events whose names contain TEXT", 0},
    {"noqual", NO_QUALIFIERS, NULL, 0, "Leave out unit masks and modifiers", 0},
    {"nogroups", NO_GROUPS, NULL, OPTION_HIDDEN, NULL, 0}, /* no CPU of ours has groups */
    {0},
};

static bool checks, hides_qualifiers;
static const char *one_event, *included, *excluded;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    (void)state;
    if (key == 'c')
        checks = true;
    else if (key == 'e')
        one_event = argument;
    else if (key == 'i')
        included = argument;
    else if (key == 'x')
        excluded = argument;
    else if (key == NO_QUALIFIERS)
        hides_qualifiers = true;
    else if (key != NO_GROUPS)
        return ARGP_ERR_UNKNOWN;
    return 0;
}

/* A name is never broken, so that it can be copied. */
static void print_name(int indent, const char *name, bool is_refused)
{
    printf("| %*s%-*s%4s |\n", indent, "", BOX_WIDTH - 4 - indent, name, is_refused ? "<NA>" : "");
}

static void print_text(const char *text)
{
    const int width = BOX_WIDTH - TEXT_INDENT;
    while (*text) {
        int length = (int)strnlen(text, width + 1);
        if (length > width) {
            const char *space = memrchr(text + 1, ' ', width);
            length = space ? (int)(space - text) : width;
        }
        printf("| %*s%-*.*s |\n", TEXT_INDENT, "", width, length, text);
        text += length;
        text += strspn(text, " ");
    }
}

/* PAPI's own enumeration has the unit masks but not the modifiers. */
static bool get_qualifier(const char *event_name, size_t index, char label[PAPI_MAX_STR_LEN],
                          mt_perf_qualifier *qualifier)
{
    const mt_event *event;
    if (mt_event_find(event_name, &event) != MT_OK || !mt_event_counter(event) ||
        !mt_perf_qualifier_at(mt_event_counter(event), index, qualifier))
        return false;
    snprintf(label, PAPI_MAX_STR_LEN, ":%s%s", qualifier->name, qualifier->is_mask ? "" : "=0");
    return true;
}

static bool can_count(const PAPI_event_info_t *info, const char *mask)
{
    char name[sizeof info->symbol + PAPI_MAX_STR_LEN];
    snprintf(name, sizeof name, "%s%s", info->symbol, mask);
    return PAPI_query_named_event(name) == PAPI_OK;
}

/* An event that needs a unit mask is available if one of its masks is. */
static bool can_count_somehow(const PAPI_event_info_t *info)
{
    char label[PAPI_MAX_STR_LEN];
    mt_perf_qualifier qualifier;
    for (size_t i = 0; get_qualifier(info->symbol, i, label, &qualifier); i++)
        if (qualifier.is_mask && can_count(info, label))
            return true;
    return can_count(info, "");
}

static void print_event(const PAPI_event_info_t *info)
{
    char label[PAPI_MAX_STR_LEN];
    print_name(0, info->symbol, checks && !can_count_somehow(info));
    print_text(info->long_descr);
    if (*info->units) {
        snprintf(label, sizeof label, "Units: %s", info->units);
        print_name(NAME_INDENT, label, false);
    }
    mt_perf_qualifier qualifier;
    for (size_t i = 0; !hides_qualifiers && get_qualifier(info->symbol, i, label, &qualifier);
         i++) {
        print_name(NAME_INDENT, label, checks && qualifier.is_mask && !can_count(info, label));
        print_text(qualifier.description);
    }
    mt_tool_rule('-');
}

static void list(void)
{
    int count = 0;
    PAPI_event_info_t info;
    mt_tool_print_machine("Available native events, and the machine.");
    for (int component = 0; component < PAPI_num_components(); component++) {
        const PAPI_component_info_t *about = PAPI_get_component_info(component);
        if (about->disabled)
            continue;
        mt_tool_rule('=');
        printf(" Native Events in Component: %s\n", about->name);
        mt_tool_rule('=');
        for (int event = 0; mt_tool_next_native(&event, component, &info);) {
            if ((included && !strcasestr(info.symbol, included)) ||
                (excluded && strcasestr(info.symbol, excluded)))
                continue;
            print_event(&info);
            count++;
        }
    }
    printf("\nTotal events reported: %d\n", count);
}

static void describe(const char *name)
{
    PAPI_event_info_t info;
    mt_tool_event_named(name, &info);
    mt_tool_print_machine("One event, and the machine.");
    printf("Event name:     %s\nDescription:    %s\n", info.symbol, info.long_descr);
    if (*info.units)
        printf("Units:          %s\n", info.units);
    char label[PAPI_MAX_STR_LEN];
    mt_perf_qualifier qualifier;
    for (size_t i = 0; get_qualifier(info.symbol, i, label, &qualifier); i++) {
        if (i == 0)
            puts("\nQualifiers:         Name -- Description");
        printf("      Info: %12s -- %s\n", label, qualifier.description);
    }
    if (!can_count_somehow(&info))
        printf("\n%s is NOT available on this machine.\n%s\n", info.symbol, PAPI_mpitally_reason());
}

int main(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options, .parser = parse, .doc = "List the native events of every component."};
    mt_tool_start(&parser, argc, argv);
    if (one_event)
        describe(one_event);
    else
        list();
    return mt_tool_finish();
}
