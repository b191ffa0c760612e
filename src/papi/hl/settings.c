#include "papi/hl/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"

/* A slot takes the first of its events that this machine counts. */
static const char *const default_slots[][3] = {
    {"perf::TASK-CLOCK"},
    {"PAPI_TOT_INS"},
    {"PAPI_TOT_CYC"},
    {"PAPI_FP_INS", "PAPI_VEC_SP", "PAPI_VEC_DP"},
    {"PAPI_FP_OPS", "PAPI_SP_OPS", "PAPI_DP_OPS"},
};

static bool is_on(const char *variable)
{
    static const char *const off[] = {"", "0", "no", "off", "false"};
    char value[16];
    snprintf(value, sizeof value, "%s", getenv(variable) ?: "");
    const char *word = mt_text_trim(value);
    for (size_t i = 0; i < MT_COUNT(off); i++)
        if (strcasecmp(word, off[i]) == 0)
            return false;
    return true;
}

static mt_status create_set(const mt_hl_settings *settings, mt_event_set **set)
{
    MT_TRY(mt_event_set_create(set));
    mt_group_options options = *mt_event_set_options(*set);
    options.is_programs_own = true;
    options.multiplex = settings->multiplex;
    mt_status status = mt_event_set_configure(*set, &options);
    if (status != MT_OK)
        mt_event_set_destroy(*set);
    return status;
}

static mt_status choose(mt_hl_settings *settings, mt_event_set *trial, const char *name,
                        bool is_instant)
{
    const mt_event *event;
    MT_TRY(mt_event_find(name, &event));
    if (mt_event_set_index(trial, event) >= 0)
        return MT_OK;
    if (settings->event_count == MT_HL_MAX_EVENTS)
        return mt_fail(MT_ERR_LIMIT, "regions count at most %d events", MT_HL_MAX_EVENTS);
    const mt_formula *formula;
    if (!is_instant && mt_event_formula(event, &formula) == MT_OK && formula->expression)
        return mt_fail(MT_ERR_INVALID, "it is no sum of counts, so the difference of two values is "
                                       "not a region's; name its events");
    MT_TRY(mt_event_set_add(trial, event));
    const mt_counter *counter = mt_event_counter(event);
    is_instant |= counter && counter->flags & MT_COUNTER_GAUGE;
    settings->events[settings->event_count++] = (mt_hl_event){event, is_instant};
    return MT_OK;
}

/* Cuts "=word" from the name's end. Another '=' belongs to a modifier, as in ":c=1". */
static bool cut_suffix(char *name, const char *word)
{
    char *sign = strrchr(name, '=');
    if (!sign || strcasecmp(sign + 1 + strspn(sign + 1, " \t"), word) != 0)
        return false;
    *sign = '\0';
    return true;
}

static void choose_listed(mt_hl_settings *settings, mt_event_set *trial, char *list)
{
    for (char *name; (name = strsep(&list, ",\n"));) {
        name = mt_text_trim(name);
        bool is_instant = !cut_suffix(name, "delta") && cut_suffix(name, "instant");
        mt_status status = *name ? choose(settings, trial, name, is_instant) : MT_OK;
        if (status != MT_OK)
            mt_say("PAPI_EVENTS: cannot count %s: %s%s", name, mt_error_text(),
                   status == MT_ERR_CONFLICT && !settings->multiplex
                       ? "; PAPI_MULTIPLEX=1 lets events take turns"
                       : "");
    }
}

static void choose_defaults(mt_hl_settings *settings, mt_event_set *trial)
{
    for (size_t slot = 0; slot < MT_COUNT(default_slots); slot++)
        for (size_t i = 0; i < MT_COUNT(default_slots[slot]) && default_slots[slot][i]; i++) {
            if (choose(settings, trial, default_slots[slot][i], false) == MT_OK)
                break;
            if (settings->verbose)
                mt_say("cannot count %s: %s", default_slots[slot][i], mt_error_text());
        }
}

static void choose_events(mt_hl_settings *settings)
{
    char *list = strdup(getenv("PAPI_EVENTS") ?: "");
    mt_event_set *trial;
    if (list && strcasecmp(mt_text_trim(list), "NONE") != 0 &&
        create_set(settings, &trial) == MT_OK) {
        bool was_asked = *mt_text_trim(list);
        choose_listed(settings, trial, list);
        if (!settings->event_count) {
            if (was_asked)
                mt_say("PAPI_EVENTS names nothing that can be counted; regions count the default "
                       "events");
            choose_defaults(settings, trial);
        }
        mt_event_set_destroy(trial);
    }
    free(list);
}

/* Like mkdir -p. Whether it worked shows when the directory is used. */
static void make_directories(const char *path)
{
    char parent[PATH_MAX];
    for (size_t i = 1; i < sizeof parent && path[i - 1]; i++)
        if (path[i] == '/' || !path[i]) {
            snprintf(parent, sizeof parent, "%.*s", (int)i, path);
            mkdir(parent, 0777);
        }
}

static bool use_directory(mt_hl_settings *settings, const char *path)
{
    char inside[PATH_MAX + 2]; /* fails for a file, too */
    snprintf(inside, sizeof inside, "%s/.", path);
    return access(inside, W_OK | X_OK) == 0 && realpath(path, settings->directory);
}

/* Now, so that a later chdir does not move the report and a mistake shows before the long run. */
static void choose_directory(mt_hl_settings *settings)
{
    const char *asked = getenv("PAPI_OUTPUT_DIRECTORY");
    if (asked && *asked) {
        make_directories(asked);
        if (use_directory(settings, asked))
            return;
        mt_say("PAPI_OUTPUT_DIRECTORY: cannot write in %s: %m; using the working directory", asked);
    }
    if (!use_directory(settings, ".")) {
        mt_say("cannot write the regions in the working directory: %m; set PAPI_OUTPUT_DIRECTORY");
        strcpy(settings->directory, ".");
    }
}

void mt_hl_settings_load(mt_hl_settings *settings)
{
    settings->multiplex = is_on("PAPI_MULTIPLEX");
    settings->verbose = is_on("PAPI_HL_VERBOSE");
    settings->print_report = is_on("PAPI_REPORT");
    choose_directory(settings);
    choose_events(settings);
    for (size_t i = 0; settings->verbose && i < settings->event_count; i++)
        mt_say("regions count %s", mt_event_name(settings->events[i].event));
}

mt_status mt_hl_settings_start(const mt_hl_settings *settings, mt_event_set **set)
{
    mt_event_set *created;
    *set = NULL;
    if (!settings->event_count)
        return MT_OK;
    MT_TRY(create_set(settings, &created));
    mt_status status = MT_OK;
    for (size_t i = 0; status == MT_OK && i < settings->event_count; i++)
        status = mt_event_set_add(created, settings->events[i].event);
    if (status == MT_OK && (status = mt_event_set_start(created)) == MT_OK)
        *set = created;
    else
        mt_event_set_destroy(created);
    return status;
}
