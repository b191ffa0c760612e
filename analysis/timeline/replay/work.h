/* What the survey tells the replay about a rank's compute time. Both rows are addressed to it. */
#ifndef MT_TIMELINE_REPLAY_WORK_H
#define MT_TIMELINE_REPLAY_WORK_H

#include <stdint.h>

typedef enum {
    MT_SAVING_IO,
    MT_SAVING_SLEEP,
    MT_SAVING_PREEMPTION,
    MT_SAVING_SPEED, /* by the scenario's faster functions; negative for slower ones */
    MT_SAVING_COUNT,
} mt_saving_kind;

/* What could be taken out of a span's compute time. One span may have several. */
typedef struct {
    int64_t end; /* the span's */
    int64_t ns[MT_SAVING_COUNT];
} mt_saving;

/* All of the rank's stretches between two sites, each as often as its time counts. */
typedef struct {
    int64_t stretch;
    int32_t site_before, site_after; /* the job's */
    double count, work_ns;
    double call_ns; /* in the calls that end them */
    double sped_ns; /* their MT_SAVING_SPEED */
} mt_stretch_total;

#endif
