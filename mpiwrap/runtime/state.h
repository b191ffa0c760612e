/* Where the process stands, and its settings. lifecycle.c and pauses change them. */
#ifndef MT_RUNTIME_STATE_H
#define MT_RUNTIME_STATE_H

#include "base/options.h"
#include "runtime/recorder.h"

typedef enum {
    MT_STATE_IDLE,     /* MPI has not been started */
    MT_STATE_PREPARED, /* inside PMPI_Init */
    MT_STATE_STARTING, /* the spool exists */
    MT_STATE_RECORDING,
    MT_STATE_ENDING, /* the wall time is over, and counters have had their last reading */
    MT_STATE_SEALED,
    MT_STATE_OFF, /* nothing could be recorded */
    MT_STATE_FORKED,
} mt_process_state;

/* The bits of mt_slow_path_flags. */
enum {
    MT_SLOW_ENDED = 1 << 0, /* or not yet started */
    MT_SLOW_PAUSED = 1 << 1,
    MT_SLOW_UNION = 1 << 2,
    MT_SLOW_RESTING = 1 << 3,
    MT_SLOW_CLOSED = MT_SLOW_ENDED | MT_SLOW_RESTING, /* no call is recorded */
};

extern _Atomic mt_process_state mt_state;
extern mt_options mt_settings;
extern bool mt_thread_multiple;
extern double mt_ticks_per_ns;
extern uint64_t mt_clock_reading_ticks; /* what mt_now costs */
extern _Atomic uint64_t mt_pauses;      /* as in the spool's header */

static inline bool mt_state_has_spool(void)
{
    mt_process_state state = mt_state;
    return state >= MT_STATE_STARTING && state <= MT_STATE_ENDING;
}

static inline bool mt_state_is_paused(void)
{
    return mt_slow_path_flags & MT_SLOW_PAUSED;
}

/* A clock that stands still in pauses. */
static inline uint64_t mt_unpaused_now(void)
{
    uint64_t pauses = mt_pauses, now = mt_now();
    return now - mt_paused_ticks(pauses, now);
}

/* Held to a span that can be added to a time. */
static inline uint64_t mt_ticks_in(int64_t ns)
{
    double ticks = (double)ns * mt_ticks_per_ns;
    return ticks < 0x1p62 ? (uint64_t)ticks : UINT64_C(1) << 62;
}

#endif
