#include "runtime/section.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>

#include "runtime/state.h"

/* On x86-64 the runtime computes with SSE alone, whose state is ten times as quick to keep. */
#ifdef __x86_64__
typedef unsigned float_state;

static void hold_floats(float_state *saved)
{
    enum { DEFAULT_MXCSR = 0x1f80, FLAGS = 0x3f };
    *saved = __builtin_ia32_stmxcsr();
    if ((*saved & ~FLAGS) != DEFAULT_MXCSR)
        __builtin_ia32_ldmxcsr(DEFAULT_MXCSR);
}

static void restore_floats(const float_state *saved)
{
    if (__builtin_ia32_stmxcsr() != *saved)
        __builtin_ia32_ldmxcsr(*saved);
}
#else
typedef fenv_t float_state;

static void hold_floats(float_state *saved)
{
    feholdexcept(saved);
}

static void restore_floats(const float_state *saved)
{
    fesetenv(saved);
}
#endif

static _Thread_local struct {
    int depth, saved_errno, cancel_state;
    uint64_t since;
    float_state floats;
} section;

void mt_section_enter(void)
{
    if (section.depth++)
        return;
    section.since = mt_unpaused_now();
    section.saved_errno = errno;
    hold_floats(&section.floats);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &section.cancel_state);
}

uint64_t mt_section_take_ticks(void)
{
    uint64_t since = section.since, now = section.since = mt_unpaused_now();
    /* One reading's worth lies outside the two readings. */
    return now > since ? now - since + mt_clock_reading_ticks : 0;
}

void mt_tool_charge(mt_call *call, uint64_t ticks)
{
    mt_checked *charged = &call->slot->tool_ticks;
    if (mt_state == MT_STATE_RECORDING)
        mt_checked_set(charged, mt_checked_get(charged) + ticks);
}

void mt_section_leave(mt_call *call)
{
    if (section.depth == 1) {
        pthread_setcancelstate(section.cancel_state, NULL);
        restore_floats(&section.floats);
        if (call)
            mt_tool_charge(call, mt_section_take_ticks());
        errno = section.saved_errno;
    }
    section.depth--;
}

bool mt_section_is_open(void)
{
    return section.depth;
}
