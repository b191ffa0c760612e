#include "papi/hl/report.h"

#include <inttypes.h>
#include <jansson.h>
#include <papi.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "papi/components.h"

/* The format has every number as a string. */
static json_t *number(int64_t value)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    return json_string_nocheck(text);
}

static json_t *mended(const char *text)
{
    char *copy = strdup(text);
    if (copy)
        mt_text_mend(copy);
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

/* Takes `value`, and gives up `*object` if memory was short for either. */
static void put(json_t **object, const char *key, json_t *value)
{
    if (json_object_set_new(*object, key, value) != 0) {
        json_decref(*object);
        *object = NULL;
    }
}

/* Takes `value`. Jansson holds one piece at a time, since a run may have millions of regions. */
static bool print_piece(FILE *file, json_t *value, size_t flags)
{
    char *text = json_dumps(value, flags);
    bool printed = text && fputs(text, file) >= 0;
    free(text);
    json_decref(value);
    return printed;
}

static json_t *definitions(const mt_hl_thread *threads)
{
    const mt_hl_settings *settings = threads->settings;
    bool was_scaled = false;
    for (const mt_hl_thread *thread = threads; thread; thread = thread->next)
        was_scaled |= thread->was_scaled;

    json_t *all = json_object();
    for (size_t i = 0; i < settings->event_count; i++) {
        const mt_hl_event *chosen = &settings->events[i];
        const mt_component *component = mt_components[mt_papi_component_of(chosen->event)];
        bool is_estimate = was_scaled && component->coverage;
        put(&all, mt_event_name(chosen->event),
            json_pack("{ss ss ss*}", "component", component->name, "type",
                      chosen->is_instant ? "instant" : "delta", "estimated",
                      is_estimate ? "1" : NULL));
    }
    return all;
}

static json_t *heading(const mt_hl_thread *threads)
{
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    json_t *object = json_object();
    put(&object, "papi_version",
        json_sprintf("%d.%d.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
                     PAPI_VERSION_MINOR(PAPI_VERSION), PAPI_VERSION_REVISION(PAPI_VERSION),
                     PAPI_VERSION_INCREMENT(PAPI_VERSION)));
    put(&object, "cpu_info", mended(hardware->model_string));
    put(&object, "max_cpu_rate_mhz", number(hardware->cpu_max_mhz));
    put(&object, "min_cpu_rate_mhz", number(hardware->cpu_min_mhz));
    put(&object, "event_definitions", definitions(threads));
    return object;
}

typedef struct {
    double cycles, ns;
} tick;

/* Cycles are those of PAPI_get_real_cyc where the clock's ticks are, or else nominal ones. */
static tick measure_tick(const mt_anchor *start, const mt_anchor *end)
{
    double ns = 1;
    if (mt_clock_has_counter && end->ticks > start->ticks)
        ns = mt_clock_ns_per_tick(start, end);
#ifdef __x86_64__
    if (mt_clock_has_counter)
        return (tick){1, ns};
#endif
    return (tick){ns * (PAPI_get_hardware_info()->cpu_max_mhz ?: 1000) / 1000, ns};
}

static int64_t scaled(int64_t value, double factor)
{
    return factor == 1 ? value : (int64_t)((double)value * factor);
}

/* Prints an object if PAPI_hl_read was called in the pass, else a plain number. */
static void print_value(FILE *file, const int64_t *pass, mt_hl_reader *reads, size_t column,
                        double factor)
{
    int64_t total = scaled(pass[MT_HL_PASS_SAMPLE + column], factor),
            next = pass[MT_HL_PASS_FIRST_READ];
    if (next == MT_HL_NONE) {
        fprintf(file, "\"%" PRId64 "\"", total);
        return;
    }
    fprintf(file, "{\"region_value\": \"%" PRId64 "\"", total);
    const int64_t *reading;
    for (size_t ordinal = 1; next != MT_HL_NONE && (reading = mt_hl_reader_row(reads, next));
         ordinal++) {
        fprintf(file, ", \"read_%zu\": \"%" PRId64 "\"", ordinal,
                scaled(reading[MT_HL_READ_SAMPLE + column], factor));
        next = reading[MT_HL_READ_NEXT];
    }
    fputc('}', file);
}

static bool print_pass(FILE *file, const mt_hl_settings *settings, const int64_t *pass,
                       mt_hl_reader *reads, tick unit)
{
    fputs("{\"name\": ", file);
    bool printed =
        print_piece(file, mended((const char *)(intptr_t)pass[MT_HL_PASS_NAME]), JSON_ENCODE_ANY);
    fprintf(file, ", \"parent_region_id\": \"%" PRId64 "\", \"cycles\": ", pass[MT_HL_PASS_PARENT]);
    print_value(file, pass, reads, MT_HL_TICKS, unit.cycles);
    fputs(", \"real_time_nsec\": ", file);
    print_value(file, pass, reads, MT_HL_TICKS, unit.ns);
    for (size_t i = 0; printed && i < settings->event_count; i++) {
        fputs(", ", file);
        printed =
            print_piece(file, mended(mt_event_name(settings->events[i].event)), JSON_ENCODE_ANY);
        fputs(": ", file);
        print_value(file, pass, reads, MT_HL_FIRST_EVENT + i, 1);
    }
    fputc('}', file);
    return printed;
}

static bool print_regions(const mt_hl_thread *thread, tick unit, FILE *file, int64_t *lost)
{
    mt_hl_reader passes = {.log = &thread->passes}, reads = {.log = &thread->reads};
    const char *comma = "";
    bool printed = true;
    for (int64_t i = 0; printed && i < thread->passes.count; i++) {
        const int64_t *pass = mt_hl_reader_row(&passes, i);
        *lost += !pass;
        if (!pass || !pass[MT_HL_PASS_NAME])
            continue;
        fprintf(file, "%s\n      \"%" PRId64 "\": ", comma, i);
        printed = print_pass(file, thread->settings, pass, &reads, unit);
        comma = ",";
    }
    free(passes.rows);
    free(reads.rows);
    return printed;
}

bool mt_hl_report_print(const mt_hl_thread *threads, const mt_anchor *end, FILE *file)
{
    fputc('{', file);
    bool printed = print_piece(file, heading(threads), JSON_EMBED);
    fputs(",\n  \"threads\": {", file);
    tick unit = measure_tick(&threads->settings->start, end);
    size_t id = 0;
    int64_t lost = 0;
    for (const mt_hl_thread *thread = threads; printed && thread; thread = thread->next) {
        fprintf(file, "\n    \"%zu\": {\"regions\": {", id++);
        printed = print_regions(thread, unit, file, &lost);
        fputs(thread->next ? "\n    }}," : "\n    }}", file);
    }
    fputs("\n  }\n}\n", file);
    if (lost)
        mt_say("the report lacks %" PRId64 " passes through regions: the file that held them "
               "cannot be read, or the program has closed it",
               lost);
    return fflush(file) == 0 && !ferror(file) && printed;
}
