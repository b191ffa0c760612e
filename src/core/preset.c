#include "core/preset.h"

#include <stdatomic.h>
#include <strings.h>

#include "components/process.h"
#include "components/registry.h"

_Static_assert((int)MT_PRESET_MAX_TERMS <= (int)MT_MAX_TERMS, "a formula holds any row");

static mt_formula formulas[MT_PRESET_COUNT];
static atomic_bool is_resolved[MT_PRESET_COUNT];

static mt_status translate(const mt_preset_row *row, mt_formula *formula)
{
    mt_formula found = {.count = row->term_count, .note = row->note};
    for (size_t i = 0; i < row->term_count; i++) {
        MT_TRY(mt_components[0]->find(row->terms[i].native, &found.counters[i]));
        found.factors[i] = row->terms[i].weight;
    }
    *formula = found;
    return MT_OK;
}

static bool opens(const mt_formula *formula)
{
    mt_group_options options = MT_GROUP_OPTIONS_OF(mt_process_thread_id());
    void *group;
    if (mt_components[0]->open(formula->counters, formula->count, &options, &group) != MT_OK)
        return false;
    mt_components[0]->close(group);
    return true;
}

/* The CPU's own row, unless only the kernel's generic one opens, as under some hypervisors. */
static mt_status choose(size_t preset, mt_formula *formula)
{
    mt_formula own = {0}, generic = {0};
    for (size_t i = 0; i < mt_preset_row_count; i++) {
        const mt_preset_row *row = &mt_preset_rows[i];
        if (row->preset != preset)
            continue;
        mt_formula *slot = strcasecmp(row->pmu, MT_PRESET_GENERIC_PMU) == 0 ? &generic : &own;
        if (slot == &own && !(mt_components[0]->has_pmu && mt_components[0]->has_pmu(row->pmu)))
            continue;
        if (!slot->count && translate(row, slot) == MT_ERR_NO_MEMORY)
            return MT_ERR_NO_MEMORY;
    }
    bool use_generic = !own.count || (generic.count && !opens(&own) && opens(&generic));
    *formula = use_generic ? generic : own;
    return MT_OK;
}

mt_status mt_preset_formula(size_t preset, const mt_formula **formula)
{
    *formula = &formulas[preset];
    if (!atomic_load_explicit(&is_resolved[preset], memory_order_acquire)) {
        mt_process_lock();
        mt_status status = is_resolved[preset] ? MT_OK : choose(preset, &formulas[preset]);
        is_resolved[preset] = status == MT_OK;
        mt_process_unlock();
        MT_TRY(status);
    }
    if (!formulas[preset].count)
        return mt_fail(MT_ERR_UNAVAILABLE, "this preset has no definition for this CPU");
    return MT_OK;
}
