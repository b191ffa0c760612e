/* Counters over time, for a rank or a node: each event's rate, or level, in equal steps. */
#ifndef MT_VIEWS_CHARTS_COUNTS_H
#define MT_VIEWS_CHARTS_COUNTS_H

#include "views/charts/trace.h"

typedef struct {
    int32_t event; /* the job's */
    int32_t owner; /* the node if the event is a node's, else the rank */
    /* Summed over threads. */
    double *amounts, *covered_ns;
} mt_count_series;

/* Begin with the first two members. */
typedef struct {
    mt_span span;
    size_t steps;
    MT_ARRAY(mt_count_series) series;
    MT_ARRAY(struct mt_count_reading) node_readings;
} mt_counts;

mt_status mt_counts_add(mt_counts *counts, const mt_chart_trace *trace);

/* After the last trace: a node's readings may lie in any of its ranks'. */
mt_status mt_counts_finish(mt_counts *counts, const mt_job *job);

/* The count a second, or a level's mean; NAN where nothing was read. */
double mt_counts_value(const mt_counts *counts, const mt_job *job, const mt_count_series *series,
                       size_t step);

void mt_counts_free(mt_counts *counts);

#endif
