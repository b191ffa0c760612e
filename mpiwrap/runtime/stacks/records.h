/* The sampler's records, in a slot of their own, so that they outlive a kill and become totals
 * past the cut as calls do. Under the sampler's lock. */
#ifndef MT_RUNTIME_STACKS_RECORDS_H
#define MT_RUNTIME_STACKS_RECORDS_H

#include "runtime/recorder.h"

/* A thread's stack and state. */
typedef struct {
    int32_t frame;
    mt_doing state;
} mt_place;

typedef struct {
    mt_place place;
    mt_time_kind kind;
    uint64_t end, ticks;
} mt_stay;

typedef struct {
    int32_t site, frame;
    uint64_t time, ticks;
    uint64_t since; /* all of the thread's samples have been at this site */
} mt_path_sample;

/* False if there is no slot to be had. */
bool mt_records_start(void);

void mt_record_stay(int32_t thread, mt_stay stay, const mt_reading *counts, size_t count);
void mt_record_sampled_path(int32_t thread, mt_path_source source, mt_path_sample path);
void mt_record_times(int32_t thread, uint64_t until, const mt_thread_times *times, bool is_last);
void mt_record_file_use(const mt_file_use_body *use, uint64_t end);

/* Ends a batch, whose frames it saves. */
void mt_records_finish(void);

#endif
