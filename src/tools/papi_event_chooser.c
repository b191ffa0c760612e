#include <stdio.h>
#include <strings.h>

#include "tools/tool.h"

static bool lists_natives;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "say NATIVE or PRESET, and then the events you have chosen");
    if (key != ARGP_KEY_ARG || state->arg_num > 0)
        return ARGP_ERR_UNKNOWN;
    lists_natives = strcasecmp(argument, "NATIVE") == 0;
    if (!lists_natives && strcasecmp(argument, "PRESET") != 0)
        argp_error(state, "the first argument must be NATIVE or PRESET");
    return 0;
}

static bool fits(int set, int event)
{
    return PAPI_add_event(set, event) == PAPI_OK && PAPI_remove_event(set, event) == PAPI_OK;
}

static int list_presets(int set)
{
    int count = 0;
    PAPI_event_info_t info;
    puts("    Name        Code    Deriv Description (Note)");
    for (int event = 0; mt_tool_next_preset(&event, &info);)
        if (fits(set, event)) {
            mt_tool_print_preset(&info, "");
            count++;
        }
    return count;
}

static int print_if_fits(int set, int event, const PAPI_event_info_t *info)
{
    if (!fits(set, event))
        return 0;
    printf("%s\t0x%x\n |%s|\n", info->symbol, info->event_code, info->long_descr);
    return 1;
}

static int list_natives(int set, int component)
{
    int count = 0;
    PAPI_event_info_t info;
    for (int event = 0; mt_tool_next_native(&event, component, &info);) {
        count += print_if_fits(set, event, &info);
        for (int masked = event; mt_tool_next_mask(&masked, component, &info);)
            count += print_if_fits(set, masked, &info);
    }
    return count;
}

int main(int argc, char **argv)
{
    static const struct argp parser = {
        .parser = parse,
        .args_doc = "NATIVE|PRESET [EVENT...]",
        .doc = "List the events that can be counted together with the given ones.",
    };
    int set = PAPI_NULL, count = 0, first = mt_tool_start(&parser, argc, argv);
    mt_tool_require(PAPI_create_eventset(&set));
    for (int i = first; i < argc; i++)
        mt_tool_require(PAPI_add_named_event(set, argv[i]));

    mt_tool_print_machine("Event Chooser: the events that can be added to the given ones.");
    if (lists_natives)
        for (int component = 0; component < PAPI_num_components(); component++)
            count += list_natives(set, component);
    else
        count = list_presets(set);
    mt_tool_rule('-');
    printf("Total events reported: %d\n", count);
    return mt_tool_finish();
}
