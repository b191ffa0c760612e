/* The names of a rank's regions, each with its id. Any thread may ask. */
#ifndef MT_RUNTIME_THREADS_REGION_NAMES_H
#define MT_RUNTIME_THREADS_REGION_NAMES_H

#include <stdint.h>

typedef struct {
    int32_t id;
    char name[];
} mt_region;

/* It lasts. NULL, after a warning, if there are too many. */
const mt_region *mt_region_named(const char *name);

/* Defines those that the spool lacks, before a record names one. */
void mt_regions_define(void);

#endif
