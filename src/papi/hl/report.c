#include "papi/hl/report.h"

#include <inttypes.h>
#include <jansson.h>
#include <papi.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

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
        const mt_counter *counter = mt_event_counter(chosen->event);
        const mt_component *component = counter ? counter->component : mt_components[0];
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

static json_t *scaled(int64_t value, double factor)
{
    return number(factor == 1 ? value : (int64_t)((double)value * factor));
}

/* A plain number, or an object if PAPI_hl_read was called in the region. */
static json_t *value_of(const mt_hl_thread *thread, size_t index, size_t column, double factor)
{
    size_t size = mt_hl_sample_size(thread->settings), ordinal = 0;
    json_t *total = scaled(thread->region_samples.rows[index * size + column], factor);
    int64_t read = thread->regions.rows[index].first_read;
    if (read == MT_HL_NONE)
        return total;

    json_t *object = json_object();
    put(&object, "region_value", total);
    for (; read != MT_HL_NONE; read = thread->next_reads.rows[read]) {
        char key[32];
        snprintf(key, sizeof key, "read_%zu", ++ordinal);
        put(&object, key, scaled(thread->read_samples.rows[(size_t)read * size + column], factor));
    }
    return object;
}

static json_t *region_at(const mt_hl_thread *thread, size_t index, tick unit)
{
    json_t *object = json_object();
    put(&object, "name", mended(thread->regions.rows[index].name));
    put(&object, "parent_region_id", number(thread->regions.rows[index].parent));
    put(&object, "cycles", value_of(thread, index, MT_HL_TICKS, unit.cycles));
    put(&object, "real_time_nsec", value_of(thread, index, MT_HL_TICKS, unit.ns));
    for (size_t i = 0; i < thread->settings->event_count; i++)
        put(&object, mt_event_name(thread->settings->events[i].event),
            value_of(thread, index, MT_HL_FIRST_EVENT + i, 1));
    return object;
}

static bool print_regions(const mt_hl_thread *thread, tick unit, FILE *file)
{
    const char *comma = "";
    for (size_t i = 0; i < thread->regions.count; i++) {
        if (thread->regions.rows[i].is_open)
            continue;
        fprintf(file, "%s\n      \"%zu\": ", comma, i);
        if (!print_piece(file, region_at(thread, i, unit), 0))
            return false;
        comma = ",";
    }
    return true;
}

bool mt_hl_report_print(const mt_hl_thread *threads, const mt_anchor *end, FILE *file)
{
    fputc('{', file);
    bool printed = print_piece(file, heading(threads), JSON_EMBED);
    fputs(",\n  \"threads\": {", file);
    tick unit = measure_tick(&threads->settings->start, end);
    size_t id = 0;
    for (const mt_hl_thread *thread = threads; printed && thread; thread = thread->next) {
        fprintf(file, "\n    \"%zu\": {\"regions\": {", id++);
        printed = print_regions(thread, unit, file);
        fputs(thread->next ? "\n    }}," : "\n    }}", file);
    }
    fputs("\n  }\n}\n", file);
    return fflush(file) == 0 && !ferror(file) && printed;
}
