/* Presets by their index in mt_presets: their names, and the choice of each one's row for this CPU.
 */
#ifndef MT_CORE_PRESET_H
#define MT_CORE_PRESET_H

#include "core/formula.h"
#include "core/presets/table.h"
#include "core/suggestion.h"

/* Fails with the nearest preset's name. */
mt_status mt_preset_find(const char *name, size_t *preset);
void mt_suggestion_offer_presets(mt_suggestion *suggestion);

/* Chooses the formula for this CPU, once. */
mt_status mt_preset_formula(size_t preset, const mt_formula **formula);

#endif
