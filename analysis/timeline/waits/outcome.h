/* What the sweep finds of each call. Times are job time unless they are moments. */
#ifndef MT_TIMELINE_WAITS_OUTCOME_H
#define MT_TIMELINE_WAITS_OUTCOME_H

#include <stdbool.h>
#include <stdint.h>

enum { MT_MEETING_SLOTS = 32 };

/* Ranks that share a slot are taken to have been met whenever one of them was. */
static inline unsigned mt_meeting_slot(int32_t rank)
{
    return (uint32_t)rank % MT_MEETING_SLOTS ^
           ((uint32_t)rank / MT_MEETING_SLOTS * 2654435761U) >> 27;
}

typedef struct {
    int64_t start_ns, end_ns;
    int64_t wait_ns; /* less than the interval if the rank computed between polls */
} mt_interval;

/* A call that depended on other ranks. One that waited twice has two, and the second has the
 * meetings. */
typedef struct {
    int64_t end; /* a moment */
    int32_t rank;
    int32_t cause_rank; /* -1 if it did not wait */
    mt_interval wait;
    int64_t cause_start; /* a moment: the start of the call that ended the wait */
    int64_t compute_ns;  /* the rank's own, up to the call's start */
    uint32_t met_slots;
    uint8_t kind;
    bool meets_all;
} mt_outcome;

#endif
