#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "tools/tool.h"

enum { ELEMENTS = 1 << 20, PASSES = 10 };

static int notation;

static error_t parse(int key, char *argument, struct argp_state *state)
{
    (void)argument;
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name at least one event");
    if (key != 'u' && key != 'x')
        return ARGP_ERR_UNKNOWN;
    notation = key;
    return 0;
}

/* Arithmetic, branches, loads and stores over 8 MiB, so that most events have something to count.
 */
static void work(void)
{
    static volatile double numbers[ELEMENTS];
    for (int pass = 0; pass < PASSES; pass++)
        for (int i = 0; i < ELEMENTS; i++)
            numbers[i] = numbers[i] * 0.5 + 1;
}

/* Moves the names that were added to the front, and returns their number. */
static int add_all(int set, char **names, int count)
{
    int added = 0;
    for (int i = 0; i < count; i++) {
        mt_text_defuse(names[i]);
        int result = PAPI_add_named_event(set, names[i]);
        if (result == PAPI_OK) {
            printf("Successfully added: %s\n", names[i]);
            names[added++] = names[i];
        } else {
            printf("Failed adding: %s\nbecause: %s\n", names[i], PAPI_mpitally_reason());
        }
    }
    return added;
}

static void print_value(const char *name, long long value)
{
    printf("%s : \t", name);
    if (notation == 'x')
        printf("%#llX\n", (unsigned long long)value);
    else if (notation == 'u')
        printf("%llu\n", (unsigned long long)value);
    else
        printf("%lld\n", value);
}

int main(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"unsigned", 'u', NULL, 0, "Print the counts as unsigned numbers", 0},
        {"hexadecimal", 'x', NULL, 0, "Print the counts in hexadecimal", 0},
        {0},
    };
    static const struct argp parser = {
        .options = options,
        .parser = parse,
        .args_doc = "EVENT...",
        .doc =
            "Count events together over a short loop.\vExits with 1 if an event cannot be counted.",
    };
    int first = mt_tool_start(&parser, argc, argv), set = PAPI_NULL;
    mt_tool_require(PAPI_create_eventset(&set));
    int count = add_all(set, argv + first, argc - first);
    if (!count)
        return 1;

    long long values[count];
    mt_tool_require(PAPI_start(set));
    work();
    mt_tool_require(PAPI_stop(set, values));
    putchar('\n');
    for (int i = 0; i < count; i++)
        print_value(argv[first + i], values[i]);
    putchar('\n');
    mt_tool_rule('-');
    return mt_tool_finish() || count < argc - first;
}
