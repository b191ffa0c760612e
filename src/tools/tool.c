#include "tools/tool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

enum { WIDTH = 80 };

static error_t parse_help(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    if (key != 'h')
        return ARGP_ERR_UNKNOWN;
    argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    return 0;
}

int mt_tool_start(const struct argp *parser, int argc, char **argv)
{
    static const struct argp_option options[] = {{.key = 'h', .flags = OPTION_HIDDEN}, {0}};
    const struct argp_child children[] = {{.argp = parser}, {0}};
    const struct argp whole = {.options = options, .parser = parse_help, .children = children};
    int first = argc;
    argp_err_exit_status = 2;
    argp_parse(&whole, argc, argv, 0, parser->args_doc ? &first : NULL, NULL);
    mt_tool_require(PAPI_library_init(PAPI_VER_CURRENT));
    return first;
}

void mt_tool_require(int result)
{
    if (result >= 0)
        return;
    mt_say("%s", PAPI_mpitally_reason());
    exit(1);
}

int mt_tool_finish(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return 0;
    mt_say("cannot write the output: %m");
    return 1;
}

void mt_tool_rule(char character)
{
    for (int i = 0; i < WIDTH; i++)
        putchar(character);
    putchar('\n');
}

void mt_tool_print_version(const char *label)
{
    int version = PAPI_get_opt(PAPI_LIB_VERSION, NULL);
    printf("%s: %d.%d.%d.%d\n", label, PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version),
           PAPI_VERSION_REVISION(version), PAPI_VERSION_INCREMENT(version));
}

#define ROW(label, format, ...) printf("%-25s: " format "\n", label, __VA_ARGS__)

void mt_tool_print_machine(const char *title)
{
    const PAPI_hw_info_t *cpu = PAPI_get_hardware_info();
    const PAPI_component_info_t *counters = PAPI_get_component_info(0);
    struct utsname system;
    uname(&system);

    puts(title);
    mt_tool_rule('-');
    mt_tool_print_version("PAPI version             ");
    ROW("Operating system", "%s %s", system.sysname, system.release);
    ROW("Vendor string and code", "%s (%d, 0x%x)", cpu->vendor_string, cpu->vendor, cpu->vendor);
    ROW("Model string and code", "%s (%d, 0x%x)", cpu->model_string, cpu->model, cpu->model);
    ROW("CPU revision", "%f", cpu->revision);
    ROW("CPUID", "Family/Model/Stepping %d/%d/%d, 0x%02x/0x%02x/0x%02x", cpu->cpuid_family,
        cpu->cpuid_model, cpu->cpuid_stepping, cpu->cpuid_family, cpu->cpuid_model,
        cpu->cpuid_stepping);
    ROW("CPU Max MHz", "%d", cpu->cpu_max_mhz);
    ROW("CPU Min MHz", "%d", cpu->cpu_min_mhz);
    ROW("Total cores", "%d", cpu->totalcpus);
    ROW("SMT threads per core", "%d", cpu->threads);
    ROW("Cores per socket", "%d", cpu->cores);
    ROW("Sockets", "%d", cpu->sockets);
    ROW("Cores per NUMA region", "%d", cpu->ncpu);
    ROW("NUMA regions", "%d", cpu->nnodes);
    ROW("Running in a VM", "%s", cpu->virtualized ? "yes" : "no");
    if (cpu->virtualized)
        ROW("VM Vendor", "%s", cpu->virtual_vendor_string);
    ROW("Number Hardware Counters", "%d", counters->num_cntrs);
    ROW("Max Multiplex Counters", "%d", counters->num_mpx_cntrs);
    ROW("Fast counter read (rdpmc)", "%s", counters->fast_counter_read ? "yes" : "no");
    mt_tool_rule('-');
    putchar('\n');
}

int mt_tool_event_named(const char *name, PAPI_event_info_t *info)
{
    int event = 0;
    mt_tool_require(PAPI_event_name_to_code(name, &event));
    mt_tool_require(PAPI_get_event_info(event, info));
    return event;
}

static bool step(int *event, int modifier, int component, PAPI_event_info_t *info)
{
    return PAPI_enum_cmp_event(event, modifier, component) == PAPI_OK &&
           PAPI_get_event_info(*event, info) == PAPI_OK;
}

static bool next_of_kind(int kind, int *event, int component, PAPI_event_info_t *info)
{
    int modifier = *event ? PAPI_ENUM_EVENTS : PAPI_ENUM_FIRST;
    *event |= kind;
    return step(event, modifier, component, info);
}

bool mt_tool_next_native(int *event, int component, PAPI_event_info_t *info)
{
    return next_of_kind(PAPI_NATIVE_MASK, event, component, info);
}

bool mt_tool_next_mask(int *masked, int component, PAPI_event_info_t *info)
{
    return step(masked, PAPI_NTV_ENUM_UMASKS, component, info);
}

bool mt_tool_next_preset(int *event, PAPI_event_info_t *info)
{
    return next_of_kind(PAPI_PRESET_MASK, event, 0, info);
}

bool mt_tool_next_user_event(int *event, PAPI_event_info_t *info)
{
    return next_of_kind(PAPI_UE_MASK, event, 0, info);
}

bool mt_tool_is_derived(const PAPI_event_info_t *info)
{
    return info->count > 0 && strcmp(info->derived, "NOT_DERIVED") != 0;
}

void mt_tool_print_preset(const PAPI_event_info_t *info, const char *available)
{
    printf("%-12s 0x%08x  %-*s%-4s %s", info->symbol, info->event_code, *available ? 6 : 0,
           available, mt_tool_is_derived(info) ? "Yes" : "No", info->long_descr);
    if (*info->note)
        printf(" (%s)", info->note);
    putchar('\n');
}
