/* The group of a component whose counters wrap too soon to be left to the program's own readings.
 * While it runs, a thread of its own reads those often enough, so it gives counts of 64 bits. */
#ifndef MT_COMPONENTS_POLLED_H
#define MT_COMPONENTS_POLLED_H

#include "components/component.h"

/* The first member of such a counter's `data`. */
typedef struct mt_polled mt_polled;
struct mt_polled {
    mt_status (*read)(const mt_polled *counter, uint64_t *raw);
    uint64_t range;            /* the raw value is kept modulo this; 0 if it does not wrap */
    double fastest_per_second; /* a rise that it cannot exceed */
};

mt_status mt_polled_open(const mt_counter *const *counters, size_t count,
                         const mt_group_options *options, void **opened);
mt_status mt_polled_enable(void *opened, bool on);
mt_status mt_polled_read(void *opened, uint64_t *values);
void mt_polled_close(void *opened);
/* The counts are estimates once two readings were so far apart that a wrap may lie between. */
mt_coverage mt_polled_coverage(const void *opened);

#define MT_POLLED_SLOTS                                                                            \
    .open = mt_polled_open, .enable = mt_polled_enable, .read = mt_polled_read,                    \
    .close = mt_polled_close, .coverage = mt_polled_coverage

#endif
