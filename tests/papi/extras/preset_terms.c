/* Prints "PRESET WEIGHT TYPE CONFIG" for each term of the presets that the core chooses here, as it
 * would give them to the kernel. */
#include <stdio.h>

#include "components/perf_event/names.h"
#include "core/event.h"

int main(void)
{
    const mt_event *preset;
    const mt_formula *formula;
    for (size_t i = 0; (preset = mt_event_preset(i)); i++)
        for (size_t k = 0; mt_event_formula(preset, &formula) == MT_OK && k < formula->count; k++) {
            const mt_perf_encoding *encoding = formula->counters[k]->data;
            printf("%s %d %u %llx\n", mt_event_name(preset), formula->factors[k],
                   encoding->attr.type, (unsigned long long)encoding->attr.config);
        }
    return 0;
}
