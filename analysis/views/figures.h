/* The job's headline figures: the table `summary`, and the top of the HTML report. */
#ifndef MT_VIEWS_FIGURES_H
#define MT_VIEWS_FIGURES_H

#include "views/report.h"

typedef struct {
    const char *key;
    mt_cell value;
    const char *meaning;
    bool is_for_readers; /* `query` leaves it out */
    /* Of an efficiency, which is the product of those one level deeper. */
    const char *label;
    int depth;
    bool is_poor;
} mt_figure;

/* The last has no key. */
typedef struct {
    mt_figure rows[64];
} mt_figures;

mt_figures mt_figures_of(const mt_report *report);

#endif
