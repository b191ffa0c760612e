/* The changes that a prediction is asked for, as people type them. */
#ifndef MT_CLI_PREDICT_CHANGES_H
#define MT_CLI_PREDICT_CHANGES_H

#include "timeline/ranks/input.h"

typedef struct {
    const char *function;
    double factor; /* may be infinite */
} mt_speedup;

/* Zero changes nothing; free(changes.speedups.rows) ends it. */
typedef struct {
    mt_scenario scenario; /* without its speeds */
    MT_ARRAY(mt_speedup) speedups;
} mt_changes;

/* "solve=2", "ns::kernel = 1.5x", "output=inf". Cuts the text, and points into it. */
mt_status mt_changes_add_speedup(mt_changes *changes, char *text);

/* "12.5GB/s", "100 Gbit/s", "25Gbps", "1GiB", "inf". */
mt_status mt_parse_bandwidth(const char *text, double *bytes_per_s);

#endif
