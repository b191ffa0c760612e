#include "core/user_events/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "components/process.h"
#include "core/user_events/definition.h"

enum { MOST_BYTES = 1 << 20, LONGEST_NAME = 127, MOST_COMPLAINTS = 10 };

typedef struct {
    const char *path;
    double cycles_per_second;
    size_t line;
    bool applies;    /* the events that follow are for this machine */
    bool after_cpus; /* the line before named a CPU */
} reader;

static mt_text_pool *texts; /* under mt_process_lock */

static void place_error(const reader *at, const char *name)
{
    mt_error_set("%s, line %zu: %s%s%s", at->path, at->line, name, *name ? ": " : "",
                 mt_error_text());
}

/* "CPU,NAME" or "CPU NAME". Several names on a line, or such lines in a row, make one list. */
static mt_status read_cpu(reader *at, const mt_fields *fields)
{
    bool has_name = false;
    at->applies = at->applies && at->after_cpus;
    at->after_cpus = true;
    for (size_t i = 0; i < fields->count; i++) {
        char *rest = fields->texts[i] + (i ? 0 : strlen("CPU"));
        for (const char *name; (name = strsep(&rest, " \t"));) {
            has_name = has_name || *name;
            at->applies = at->applies || mt_components[0]->has_pmu(name);
        }
    }
    return has_name ? MT_OK : mt_fail(MT_ERR_INVALID, "CPU lacks the name of a PMU");
}

/* Else a misspelt CPU would leave its events unknown, with no hint of why. */
static mt_status pass_over_event(const reader *at, const mt_fields *fields)
{
    if (fields->count < 2)
        return MT_OK;
    const char *name = mt_pool_print(&texts, "%s", fields->texts[1]);
    const char *reason = mt_pool_print(&texts,
                                       "%s, line %zu, defines it for another CPU; "
                                       "papi_component_avail names this one's PMUs",
                                       at->path, at->line);
    return name && reason ? mt_event_explain_absence(name, reason) : mt_fail_memory();
}

static mt_status check_name(const char *name)
{
    if (!*name)
        return mt_fail(MT_ERR_INVALID, "the event has no name");
    if (strlen(name) > LONGEST_NAME)
        return mt_fail(MT_ERR_LIMIT, "a name has at most %d bytes", LONGEST_NAME);
    return MT_OK;
}

/* An event that this machine cannot count is no fault of the file. */
static mt_status read_event(const reader *at, const mt_fields *fields)
{
    char none[] = "", *name = fields->count > 1 ? fields->texts[1] : none;
    mt_text_defuse(name);
    if (check_name(name) != MT_OK) {
        place_error(at, "");
        return MT_ERR_INVALID;
    }
    mt_user_event *event = calloc(1, sizeof *event);
    if (!event || !(event->name = mt_pool_print(&texts, "%s", name))) {
        free(event);
        return mt_fail_memory();
    }
    mt_status status = mt_definition_read(event, fields, at->cycles_per_second, &texts);
    bool is_fault = status != MT_OK && status != MT_ERR_UNAVAILABLE && status != MT_ERR_PERMISSION;
    if (is_fault)
        place_error(at, name);
    if (status != MT_OK)
        event->refusal = mt_pool_print(&texts, "%s", mt_error_text()) ?: "out of memory";
    if (mt_event_define(event) != MT_OK) {
        free(event);
        return MT_ERR_NO_MEMORY;
    }
    return is_fault ? status : MT_OK;
}

static bool is_cpu(const char *word)
{
    return !strncasecmp(word, "CPU", strlen("CPU")) && strchr(" \t", word[strlen("CPU")]);
}

static mt_status read_line(reader *at, char *line)
{
    mt_fields fields;
    mt_status status = mt_fields_split(line, &fields);
    if (status == MT_OK && !fields.count)
        return MT_OK;
    const char *word = status == MT_OK ? fields.texts[0] : "";
    if (!strcasecmp(word, "EVENT") || !strcasecmp(word, "PRESET")) {
        at->after_cpus = false;
        return at->applies ? read_event(at, &fields) : pass_over_event(at, &fields);
    }
    if (is_cpu(word))
        status = read_cpu(at, &fields);
    else if (status == MT_OK)
        status = mt_fail(MT_ERR_INVALID,
                         "a line begins with CPU, EVENT or PRESET and a comma, or with '#'; this "
                         "one begins with '%.30s'",
                         word);
    if (status != MT_OK)
        place_error(at, "");
    return status;
}

/* Lines end with LF, CR LF or CR. */
static void read_lines(reader *at, char *text,
                       void (*complain)(const char *format, ...) MT_PRINTF(1))
{
    for (size_t faults = 0; *text;) {
        char *line = text, *end = text + strcspn(text, "\r\n");
        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        at->line++;
        if (read_line(at, line) == MT_OK || ++faults > MOST_COMPLAINTS + 1)
            continue;
        if (faults <= MOST_COMPLAINTS)
            complain("%s", mt_error_text());
        else
            complain("%s has more faulty lines", at->path);
    }
}

static mt_status read_text(FILE *file, const char *path, char *text)
{
    size_t length = fread(text, 1, MOST_BYTES + 1, file);
    if (ferror(file))
        return mt_fail(MT_ERR_SYSTEM, "cannot read the user-defined events in %s: %m", path);
    if (length > MOST_BYTES)
        return mt_fail(MT_ERR_INVALID, "%s is over 1 MiB, too large for a file of events", path);
    if (memchr(text, '\0', length))
        return mt_fail(MT_ERR_INVALID,
                       "%s is UTF-16 or a workbook, or no text at all; save the "
                       "user-defined events as CSV in UTF-8",
                       path);
    text[length] = '\0';
    return MT_OK;
}

mt_status mt_user_events_read(const char *path, double cycles_per_second,
                              void (*complain)(const char *format, ...) MT_PRINTF(1))
{
    FILE *file = fopen(path, "re");
    if (!file)
        return mt_fail(MT_ERR_SYSTEM, "cannot open the user-defined events in %s: %m", path);
    char *text = malloc(MOST_BYTES + 1);
    mt_status status = text ? read_text(file, path, text) : mt_fail_memory();
    fclose(file);
    if (status == MT_OK) {
        mt_process_lock();
        read_lines(&(reader){.path = path, .cycles_per_second = cycles_per_second, .applies = true},
                   text, complain);
        mt_process_unlock();
    }
    free(text);
    return status;
}

const char *mt_user_events_path(void)
{
    const char *path = getenv("PAPI_USER_EVENTS_FILE");
    return path && *path ? path : NULL;
}

void mt_user_events_load(void (*complain)(const char *format, ...) MT_PRINTF(1))
{
    const char *path = mt_user_events_path();
    if (path && mt_user_events_read(path, 0, complain) != MT_OK)
        complain("%s", mt_error_text());
}
