/* The presets, and how each CPU counts them. generate.py compiles the data files of this folder
 * into the two arrays. */
#ifndef MT_CORE_PRESETS_TABLE_H
#define MT_CORE_PRESETS_TABLE_H

#include <stddef.h>

/* The first are PAPI's. */
enum { MT_PRESET_COUNT = 113, MT_PAPI_PRESET_COUNT = 108, MT_PRESET_MAX_TERMS = 8 };

/* The values are those of PAPI_PRESET_BIT_*. */
enum {
    MT_PRESET_OTHER = 1 << 3,
    MT_PRESET_INSTRUCTION = 1 << 4,
    MT_PRESET_IDLE = 1 << 5,
    MT_PRESET_BRANCH = 1 << 6,
    MT_PRESET_CONDITIONAL = 1 << 7,
    MT_PRESET_MEMORY = 1 << 8,
    MT_PRESET_CACHE = 1 << 9,
    MT_PRESET_L1 = 1 << 10,
    MT_PRESET_L2 = 1 << 11,
    MT_PRESET_L3 = 1 << 12,
    MT_PRESET_TLB = 1 << 13,
    MT_PRESET_FLOAT = 1 << 14,
};

typedef struct {
    const char *name, *short_description, *description;
    unsigned groups;
} mt_preset;

/* The index of one of PAPI's is its code without PAPI_PRESET_MASK. */
extern const mt_preset mt_presets[MT_PRESET_COUNT];

typedef struct {
    const char *native; /* in full, as libpfm4 takes it: "skx::L1D:REPLACEMENT", "perf_raw::r151" */
    int weight;         /* never 0, and positive in a row's first term */
} mt_preset_term;

/* The PMU of the kernel's generic events, whose rows serve where a CPU has none of its own. */
#define MT_PRESET_GENERIC_PMU "perf"

/* On one PMU, a preset is the weighted sum of its terms. */
typedef struct {
    const char *pmu; /* libpfm4's name */
    size_t preset;
    const char *note; /* what a user should know about the count, or "" */
    size_t term_count;
    const mt_preset_term *terms;
} mt_preset_row;

/* At most one row for each PMU and preset. */
extern const mt_preset_row mt_preset_rows[];
extern const size_t mt_preset_row_count;

#endif
