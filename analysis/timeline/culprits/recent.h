/* A rank's samples up to some time, in bounded memory: the older they are, the coarser. */
#ifndef MT_TIMELINE_CULPRITS_RECENT_H
#define MT_TIMELINE_CULPRITS_RECENT_H

#include "timeline/engine/shuffle_reader.h"
#include "timeline/ranks/sample.h"

typedef struct {
    mt_thread_sample sample;
    double uses; /* how often it has counted against the rank */
} mt_recent_sample;

/* Those outside MPI, in time order. */
typedef struct {
    mt_shuffle_reader reader;
    const mt_thread_sample *next;
    int64_t next_ns, last_ns; /* the times of that one, and of the last that is kept */
    MT_ARRAY(mt_recent_sample) kept;
} mt_recent_samples;

/* Takes zeroed samples. */
void mt_recent_open(mt_recent_samples *recent, mt_shuffle *samples, int32_t rank);
void mt_recent_close(mt_recent_samples *recent);

/* Reads on to that time, and keeps at most so many. */
mt_status mt_recent_reach(mt_recent_samples *recent, int64_t time_ns, size_t most);

#endif
