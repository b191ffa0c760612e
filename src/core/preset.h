/* The choice of each preset's row for this CPU. */
#ifndef MT_CORE_PRESET_H
#define MT_CORE_PRESET_H

#include "core/formula.h"
#include "core/presets/table.h"

/* Of the preset at this index of mt_presets. It is chosen once. */
mt_status mt_preset_formula(size_t preset, const mt_formula **formula);

#endif
