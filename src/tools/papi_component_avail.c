#include <stdio.h>

#include "tools/tool.h"

static bool in_detail;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    (void)state;
    in_detail |= key == 'd';
    return key == 'd' ? 0 : ARGP_ERR_UNKNOWN;
}

#define INDENT "                                "

static void print_name(const PAPI_component_info_t *component)
{
    printf("Name:   %-23s %s\n", component->name, component->description);
}

static void print_active(const PAPI_component_info_t *component)
{
    print_name(component);
    printf(INDENT "Native: %d, Preset: %d, Counters: %d\n", component->num_native_events,
           component->num_preset_events, component->num_cntrs);
    for (int i = 0; i < PAPI_PMU_MAX && component->pmu_names[i]; i++)
        printf("%s%s", i ? ", " : INDENT "PMUs supported: ", component->pmu_names[i]);
    if (component->pmu_names[0])
        putchar('\n');
    if (in_detail) {
        printf(INDENT "Version:\t\t\t%s\n", component->version);
        printf(INDENT "Fast counter read:\t\t%s\n", component->fast_counter_read ? "yes" : "no");
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"detail", 'd', NULL, 0, "Say more about each active component", 0}, {0}};
    static const struct argp parser = {
        .options = options,
        .parser = parse,
        .doc = "List the sources of counters, and why any is disabled."};
    mt_tool_start(&parser, argc, argv);
    mt_tool_print_machine("Available components, and the machine.");

    puts("Compiled-in components:");
    for (int i = 0; i < PAPI_num_components(); i++) {
        const PAPI_component_info_t *component = PAPI_get_component_info(i);
        print_name(component);
        if (component->disabled)
            printf("   \\-> Disabled: %s\n", component->disabled_reason);
    }
    puts("\nActive components:");
    for (int i = 0; i < PAPI_num_components(); i++)
        if (!PAPI_get_component_info(i)->disabled)
            print_active(PAPI_get_component_info(i));
    mt_tool_rule('-');
    return mt_tool_finish();
}
