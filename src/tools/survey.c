#include "tools/survey.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "components/perf_event/perf_event.h"
#include "core/presets/table.h"

enum { PRESETS, TOP_DOWN, KERNEL, CPU, UNCORE, NAME_SIZE = 1024 };

static mt_status keep_error(mt_survey *survey, const char **text)
{
    *text = mt_pool_print(&survey->texts, "%s", mt_error_text());
    return *text ? MT_OK : mt_fail_memory();
}

static mt_status judge(mt_survey *survey, size_t section, const mt_event *event)
{
    mt_verdict *verdict = mt_array_push(&survey->sections.rows[section].verdicts);
    if (!verdict)
        return mt_fail_memory();
    verdict->event = event;
    return mt_event_try(event) == MT_OK ? MT_OK : keep_error(survey, &verdict->refusal);
}

static mt_status add_section(mt_survey *survey, const char *title, bool is_node)
{
    mt_section *section = mt_array_push(&survey->sections);
    if (!section)
        return mt_fail_memory();
    *section = (mt_section){.title = title, .is_node = is_node};
    return MT_OK;
}

/* A counter that has unit masks stands for one event for each. */
static mt_status judge_counter(mt_survey *survey, size_t section, const mt_counter *counter)
{
    const mt_event *event;
    mt_perf_qualifier qualifier;
    bool has_masks = false;
    for (size_t i = 0; section != KERNEL && mt_perf_qualifier_at(counter, i, &qualifier); i++) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "%s:%s", counter->name, qualifier.name);
        if (qualifier.is_mask && mt_event_find(name, &event) == MT_OK) {
            MT_TRY(judge(survey, section, event));
            has_masks = true;
        }
    }
    if (has_masks)
        return MT_OK;
    MT_TRY(mt_event_of_counter(counter, &event));
    return judge(survey, section, event);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static mt_status survey_perf_event(mt_survey *survey)
{
    MT_TRY(add_section(survey, "presets", false));
    MT_TRY(add_section(survey, "top-down", false));
    MT_TRY(add_section(survey, "kernel", false));
    MT_TRY(add_section(survey, "CPU", false));
    MT_TRY(add_section(survey, "uncore", true));
    survey->sections.rows[CPU].absence = "libpfm4 does not know this CPU";
    survey->sections.rows[UNCORE].absence = "libpfm4 finds no uncore or energy counters";

    for (size_t i = 0; mt_event_preset(i); i++)
        MT_TRY(judge(survey, i < MT_PAPI_PRESET_COUNT ? PRESETS : TOP_DOWN, mt_event_preset(i)));
    const mt_counter *counter;
    for (size_t i = 0; (counter = mt_perf_event_component.list(i)); i++) {
        /* The first repeat the kernel's events under long names; the second is only a pattern. */
        if (starts_with(counter->name, "perf::PERF_COUNT_") ||
            starts_with(counter->name, "perf_raw::"))
            continue;
        size_t section = starts_with(counter->name, "perf::") ? KERNEL
                         : counter->flags & MT_COUNTER_NODE   ? UNCORE
                                                              : CPU;
        survey->sections.rows[section].absence = NULL;
        MT_TRY(judge_counter(survey, section, counter));
    }
    return MT_OK;
}

static mt_status survey_component(mt_survey *survey, const mt_component *component)
{
    size_t section = survey->sections.count;
    MT_TRY(add_section(survey, component->name, !component->is_local));
    if (component->probe() != MT_OK)
        return keep_error(survey, &survey->sections.rows[section].absence);
    const mt_counter *counter;
    for (size_t i = 0; (counter = component->list(i)); i++)
        MT_TRY(judge_counter(survey, section, counter));
    return MT_OK;
}

static mt_status survey_user_events(mt_survey *survey)
{
    size_t section = survey->sections.count;
    if (mt_event_of_user(0))
        MT_TRY(add_section(survey, "your own", false));
    for (size_t i = 0; mt_event_of_user(i); i++)
        MT_TRY(judge(survey, section, mt_event_of_user(i)));
    return MT_OK;
}

mt_status mt_survey_take(mt_survey *survey)
{
    MT_TRY(survey_perf_event(survey));
    MT_TRY(survey_user_events(survey));
    for (const mt_component *const *component = mt_components + 1; *component; component++)
        MT_TRY(survey_component(survey, *component));
    return MT_OK;
}

void mt_survey_free(mt_survey *survey)
{
    for (size_t i = 0; i < survey->sections.count; i++)
        free(survey->sections.rows[i].verdicts.rows);
    free(survey->sections.rows);
    mt_pool_free(&survey->texts);
}
