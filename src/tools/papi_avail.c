#include <stdio.h>

#include "tools/tool.h"

/* The key of a filter is this plus the number of its bit. */
enum { FILTER = 0x100 };
#define GROUP(flag, bit, text)                                                                     \
    {                                                                                              \
        flag, FILTER + PAPI_PRESET_ENUM_##bit, NULL, 0, text, 0                                    \
    }

static const struct argp_option options[] = {
    {"avail", 'a', NULL, 0, "List only the presets that this machine counts", 0},
    {"check", 'c', NULL, OPTION_ALIAS, NULL, 0},
    {"detail", 'd', NULL, 0, "Show how each preset is made", 0},
    {"event", 'e', "NAME", 0, "Describe one preset or native event", 0},
    {.doc = "List only the presets of these groups:"},
    GROUP("br", BR, "Branches"),
    GROUP("cache", CACH, "Caches"),
    GROUP("cnd", CND, "Conditional branches and stores"),
    GROUP("fp", FP, "Floating point"),
    GROUP("idl", IDL, "Idle and stalled cycles"),
    GROUP("ins", INS, "Instructions"),
    GROUP("l1", L1, "The level 1 cache"),
    GROUP("l2", L2, "The level 2 cache"),
    GROUP("l3", L3, "The level 3 cache"),
    GROUP("mem", MEM, "Memory"),
    GROUP("msc", MSC, "The rest"),
    GROUP("tlb", TLB, "TLBs"),
    {0},
};

static bool only_available, in_detail;
static const char *one_event;
static unsigned groups;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    (void)state;
    if (key == 'a' || key == 'c')
        only_available = true;
    else if (key == 'd')
        in_detail = true;
    else if (key == 'e')
        one_event = argument;
    else if (key >= FILTER && key <= FILTER + PAPI_PRESET_ENUM_FP)
        groups |= 1U << (key - FILTER);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static void print_terms(const PAPI_event_info_t *info)
{
    for (unsigned i = 0; i < info->count; i++)
        printf(" Native Code[%u]: 0x%x |%s|\n", i, info->code[i], info->name[i]);
}

static void describe(const char *name)
{
    PAPI_event_info_t info;
    int event = mt_tool_event_named(name, &info);
    mt_tool_print_machine("One event, and the machine.");
    printf("%-30s%s\n%-30s0x%x\n", "Event name:", info.symbol, "Event Code:", info.event_code);
    if (IS_PRESET(event) || IS_USER_DEFINED(event) || info.count) {
        printf("%-30s%u\n", "Number of Native Events:", info.count);
        printf("%-29s|%s|\n", "Short Description:", info.short_descr);
        printf("%-29s|%s|\n", "Long Description:", info.long_descr);
        printf("%-29s|%s|\n", "Developer's Notes:", info.note);
        printf("%-29s|%s|\n", "Derived Type:", info.derived);
        printf("%-29s|%s|\n", "Postfix Processing String:", info.postfix);
        print_terms(&info);
    } else {
        printf("%-29s|%s|\n", "Description:", info.long_descr);
    }
    if (PAPI_query_event(event) != PAPI_OK)
        printf("\n%s is NOT available on this machine.\n%s\n", info.symbol, PAPI_mpitally_reason());
    putchar('\n');
    mt_tool_rule('-');
}

static void print_heading(void)
{
    mt_tool_print_machine("Available PAPI preset events, and the machine.");
    mt_tool_rule('=');
    puts("  PAPI Preset Events");
    mt_tool_rule('=');
    if (in_detail)
        puts("Symbol       Event Code Count   |Short Description|\n |Long Description|\n"
             " |Developer's Notes|\n |Derived|\n |PostFix|\n Native Code[n]: <hex> |name|");
    else
        printf("    Name        Code    %sDeriv Description (Note)\n",
               only_available ? "" : "Avail ");
}

static void print_row(const PAPI_event_info_t *info, bool is_available)
{
    if (!in_detail) {
        mt_tool_print_preset(info, only_available ? "" : is_available ? "Yes" : "No");
        return;
    }
    printf("%s\t0x%x\t%u\t|%s|\n |%s|\n |%s|\n |%s|\n |%s|\n", info->symbol, info->event_code,
           info->count, info->short_descr, info->long_descr, info->note, info->derived,
           info->postfix);
    print_terms(info);
}

static void list_user_events(void)
{
    PAPI_event_info_t info;
    for (int event = 0; !groups && mt_tool_next_user_event(&event, &info);) {
        if (event == PAPI_UE_MASK) {
            putchar('\n');
            mt_tool_rule('=');
            puts("  User Defined Events");
            mt_tool_rule('=');
        }
        bool is_available = PAPI_query_event(event) == PAPI_OK;
        if (is_available || !only_available)
            print_row(&info, is_available);
    }
}

static void list(void)
{
    int possible = 0, available = 0, derived = 0;
    PAPI_event_info_t info;
    print_heading();
    for (int event = 0; mt_tool_next_preset(&event, &info);) {
        if (groups && !(groups & info.event_type))
            continue;
        bool is_available = PAPI_query_event(event) == PAPI_OK;
        possible++;
        available += is_available;
        derived += is_available && mt_tool_is_derived(&info);
        if (is_available || !only_available)
            print_row(&info, is_available);
    }
    list_user_events();
    mt_tool_rule('-');
    if (only_available)
        printf("Of %d available events, %d are derived.\n", available, derived);
    else
        printf("Of %d possible events, %d are available, of which %d are derived.\n", possible,
               available, derived);
    if (!available && PAPI_query_event(PAPI_TOT_CYC) != PAPI_OK)
        printf("\n%s\n", PAPI_mpitally_reason());
}

int main(int argc, char **argv)
{
    static const struct argp parser = {
        .options = options,
        .parser = parse,
        .doc = "List PAPI's preset events. One is available if it opens and runs here.",
    };
    mt_tool_start(&parser, argc, argv);
    if (one_event)
        describe(one_event);
    else
        list();
    return mt_tool_finish();
}
