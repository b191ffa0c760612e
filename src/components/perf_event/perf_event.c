#include "components/perf_event/perf_event.h"

#include <strings.h>

#include "components/perf_event/cpu.h"
#include "components/perf_event/opening.h"
#include "components/perf_event/reading.h"
#include "components/process.h"

static const mt_counter *list(size_t index)
{
    return mt_perf_list(&mt_perf_event_component, index);
}

static mt_status find(const char *name, const mt_counter **counter)
{
    return mt_perf_find(&mt_perf_event_component, name, counter);
}

static MT_ARRAY(const char *) pmus; /* under mt_process_lock */

static void note_pmu(const char *name)
{
    const char **row = name ? mt_array_push(&pmus) : NULL;
    if (row)
        *row = name;
}

static bool has_pmu(const char *name)
{
    bool has = false;
    mt_process_lock();
    if (!pmus.count) {
        mt_perf_family family;
        note_pmu(mt_perf_recent_pmu());
        for (size_t i = 0; mt_perf_family_at(i, &family); i++)
            note_pmu(family.name);
    }
    for (size_t i = 0; i < pmus.count; i++)
        has |= !strcasecmp(name, pmus.rows[i]);
    mt_process_unlock();
    return has;
}

static mt_coverage coverage(const void *opened)
{
    const mt_perf_group *group = opened;
    return group->coverage;
}

static int sampled_index(const void *opened, int descriptor)
{
    const mt_perf_group *group = opened;
    for (size_t i = 0; i < group->parts.count; i++)
        if (group->parts.rows[i].descriptor.number == descriptor)
            return (int)group->parts.rows[i].counter;
    return -1;
}

static int team(const void *opened, size_t *size)
{
    const mt_perf_group *group = opened;
    const mt_perf_team *first = group->teams.rows;
    if (!group->teams.count || group->options.multiplex || !mt_perf_reads_teams(&group->options) ||
        mt_perf_is_hybrid() || first->cpu != MT_EVERY_CPU)
        return -1;
    *size = first->size;
    return mt_descriptor_number(&first->leader);
}

static int place_in_team(const void *opened, size_t index)
{
    const mt_perf_group *group = opened;
    const mt_perf_member *member = &group->members.rows[index];
    for (size_t i = 0; member->part_count == 1 && i < group->teams.rows->size; i++)
        if (group->teams.rows->parts[i] == member->first_part)
            return (int)i;
    return -1;
}

bool mt_perf_reads_in_user_space(void)
{
    const mt_counter *cycles;
    void *opened;
    if (find("perf::CYCLES", &cycles) != MT_OK || mt_perf_open(&cycles, 1, NULL, &opened) != MT_OK)
        return false;
    const mt_perf_group *group = opened;
    uint64_t value;
    bool is_mapped = mt_perf_zero(opened, &value) == MT_OK && group->is_mapped;
    mt_perf_close(opened);
    return is_mapped;
}

int mt_perf_counter_count(void)
{
    const mt_counter *instructions;
    void *group;
    if (find("perf::INSTRUCTIONS", &instructions) != MT_OK ||
        mt_perf_open(&instructions, 1, NULL, &group) != MT_OK)
        return 0;
    int known = 0, measured = 1;
    mt_perf_family family;
    for (size_t i = 0; !known && mt_perf_family_at(i, &family); i++)
        known = family.is_core ? family.counters + family.fixed_counters : 0;
    while (!known && measured < MT_PERF_TEAM_SIZE &&
           mt_perf_extend(group, &instructions, 1) == MT_OK)
        measured++;
    mt_perf_close(group);
    return known ? known : measured;
}

const mt_component mt_perf_event_component = {
    .name = "perf_event",
    .description = "Linux perf_event: CPU, software, uncore and RAPL counters",
    .probe = mt_perf_probe,
    .list = list,
    .find = find,
    .open = mt_perf_open,
    .enable = mt_perf_enable,
    .read = mt_perf_read,
    .close = mt_perf_close,
    .extend = mt_perf_extend,
    .zero = mt_perf_zero,
    .has_pmu = has_pmu,
    .coverage = coverage,
    .team = team,
    .place_in_team = place_in_team,
    .sampled_index = sampled_index,
};
