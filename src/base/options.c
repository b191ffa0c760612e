#include "base/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/quantity.h"
#include "base/role.h"
#include "base/text.h"

#define PREFIX "MPITALLY_"
#define SMALLEST_MAX_BYTES 1000000
#define NS_PER_SECOND 1000000000

/* Variables that are not options of `record`. Those that start with INTERNAL_ are passed over. */
static const char *const other_variables[] = {PREFIX "SYSROOT", MT_LOG_DIR_VARIABLE,
                                              MT_DISABLE_VARIABLE};

static mt_status parse_output(mt_options *options, const char *text)
{
    char *path = malloc(PATH_MAX);
    mt_status status = path ? mt_parse_path(text, path) : mt_fail_memory();
    /* Leaves room for a suffix and a file's name. */
    if (status == MT_OK && strlen(path) > PATH_MAX - 128)
        status = mt_fail(MT_ERR_LIMIT, "the name is too long");
    if (status == MT_OK)
        strcpy(options->output, path);
    free(path);
    return status;
}

static mt_status add_event(mt_options *options, const char *name)
{
    if (strlen(name) >= MT_EVENT_NAME_SIZE)
        return mt_fail(MT_ERR_LIMIT, "an event's name has at most %d bytes: '%.40s...'",
                       MT_EVENT_NAME_SIZE - 1, name);
    for (int i = 0; i < options->event_count; i++)
        if (!strcasecmp(options->events[i], name))
            return MT_OK;
    if (options->event_count == MT_MAX_REQUESTED_EVENTS)
        return mt_fail(MT_ERR_LIMIT, "at most %d events can be named", MT_MAX_REQUESTED_EVENTS);
    strcpy(options->events[options->event_count++], name);
    return MT_OK;
}

static mt_status parse_events(mt_options *options, const char *text)
{
    char *copy = strdup(text), *rest = copy;
    int count_before = options->event_count;
    mt_status status = copy ? MT_OK : mt_fail_memory();
    for (char *name; status == MT_OK && (name = strtok_r(rest, ", \t\r\n", &rest));)
        status = add_event(options, name);
    if (status != MT_OK)
        options->event_count = count_before;
    free(copy);
    return status;
}

static bool is_word(const char *text, const char *word)
{
    char copy[32];
    snprintf(copy, sizeof copy, "%s", text);
    return !strcasecmp(mt_text_trim(copy), word);
}

static mt_status parse_interval(mt_options *options, const char *text)
{
    if (!is_word(text, "auto"))
        return mt_parse_ns(text, &options->interval_ns);
    options->interval_ns = MT_INTERVAL_AUTO;
    return MT_OK;
}

static mt_status parse_mode(mt_options *options, const char *text)
{
    if (!is_word(text, "trace") && !is_word(text, "profile"))
        return mt_fail(MT_ERR_INVALID, "'%s' is neither 'trace' nor 'profile'", text);
    options->profile = is_word(text, "profile");
    return MT_OK;
}

static mt_status parse_max_size(mt_options *options, const char *text)
{
    int64_t bytes;
    MT_TRY(mt_parse_bytes(text, &bytes));
    if (bytes < SMALLEST_MAX_BYTES)
        return mt_fail(MT_ERR_LIMIT, "'%s' is below the smallest size, 1M", text);
    options->max_bytes = bytes;
    return MT_OK;
}

static mt_status parse_sample(mt_options *options, const char *text)
{
    int64_t millihertz = 0;
    if (!is_word(text, "off"))
        MT_TRY(mt_parse_millihertz(text, &millihertz));
    if (millihertz > INT64_C(1000) * MT_MOST_SAMPLE_HZ)
        return mt_fail(MT_ERR_LIMIT, "'%s' is above the highest rate, %d a second", text,
                       MT_MOST_SAMPLE_HZ);
    options->sample_period_ns = millihertz ? INT64_C(1000) * NS_PER_SECOND / millihertz : 0;
    return MT_OK;
}

static mt_status parse_per(mt_options *options, const char *text)
{
    if (!is_word(text, "rank") && !is_word(text, "node"))
        return mt_fail(MT_ERR_INVALID, "'%s' is neither 'rank' nor 'node'", text);
    options->per_node = is_word(text, "node");
    return MT_OK;
}

const mt_option mt_option_table[MT_OPTION_COUNT] = {
    {"output", 'o', PREFIX "OUTPUT", "DIR",
     "Write the trace to DIR (default mpitally-PROGRAM); if DIR holds a run, to DIR.1, DIR.2...",
     parse_output},
    {"events", 'e', PREFIX "EVENTS", "EVENT,...",
     "Count these events beside the defaults; see 'mpitally events'", parse_events},
    {"interval", 'i', PREFIX "INTERVAL", "TIME",
     "Read counters at the first MPI call after each TIME, such as 10ms; 0 reads at every entry "
     "and exit (default auto: 1,200 times the cost of a reading)",
     parse_interval},
    {"mode", 'm', PREFIX "MODE", "MODE",
     "'trace' keeps every call (default); 'profile' keeps totals only", parse_mode},
    {"max-size", 0, PREFIX "MAX_SIZE", "SIZE",
     "Keep each rank's records within SIZE, such as 500M, by thinning the timeline (default 2GiB)",
     parse_max_size},
    {"sample", 0, PREFIX "SAMPLE", "RATE",
     "Take RATE stacks a second of each thread (default 100); 0 or 'off' takes none", parse_sample},
    {"per", 0, PREFIX "PER", "UNIT",
     "Write a file for each 'rank' (default), or one for each 'node'", parse_per},
};

static const char *nearest_variable(const char *name)
{
    const char *nearest = mt_option_table[0].variable;
    for (size_t i = 1; i < MT_OPTION_COUNT + MT_COUNT(other_variables); i++) {
        const char *known = i < MT_OPTION_COUNT ? mt_option_table[i].variable
                                                : other_variables[i - MT_OPTION_COUNT];
        if (mt_text_distance(name, known) < mt_text_distance(name, nearest))
            nearest = known;
    }
    return nearest;
}

static mt_status check_variable(const char *entry)
{
    if (strncasecmp(entry, PREFIX, strlen(PREFIX)) != 0 ||
        !strncmp(entry, PREFIX "INTERNAL_", strlen(PREFIX "INTERNAL_")))
        return MT_OK;
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(entry, "="), entry);
    const char *nearest = nearest_variable(name);
    if (!strcmp(name, nearest))
        return MT_OK;
    return mt_fail(MT_ERR_NOT_FOUND, "%s is not a setting and has no effect; did you mean %s?",
                   name, nearest);
}

void mt_options_load(mt_options *options, void (*complain)(mt_status status, const char *text))
{
    memset(options, 0, sizeof *options); /* a literal may be built on the stack first */
    options->interval_ns = MT_INTERVAL_AUTO;
    options->sample_period_ns = NS_PER_SECOND / MT_DEFAULT_SAMPLE_HZ;
    options->profile = options->is_log = mt_role_is_log();
    options->max_bytes = options->is_log ? INT64_C(4) << 20 : INT64_C(2) << 30;
    for (const mt_option *option = mt_option_table; option < mt_option_table + MT_OPTION_COUNT;
         option++) {
        const char *text = getenv(option->variable);
        mt_status status = text && *text ? option->parse(options, text) : MT_OK;
        if (status != MT_OK) {
            mt_error_set("%s: %s", option->variable, mt_error_text());
            complain(status, mt_error_text());
        }
    }
    for (char **entry = environ; entry && *entry; entry++)
        if (check_variable(*entry) != MT_OK)
            complain(MT_ERR_NOT_FOUND, mt_error_text());
}
