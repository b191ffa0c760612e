#include "runtime/section.h"

#include <errno.h>
#include <pthread.h>

#include "runtime/state.h"

static _Thread_local struct {
    int depth, saved_errno, cancel_state;
    uint64_t since;
} section;

void mt_section_enter(void)
{
    if (section.depth++)
        return;
    section.saved_errno = errno;
    section.since = mt_now();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &section.cancel_state);
}

void mt_section_leave(mt_call *call)
{
    if (section.depth == 1) {
        uint64_t now =
            call && mt_state == MT_STATE_RECORDING && !mt_state_is_paused() ? mt_now() : 0;
        if (now > section.since)
            call->slot->block.tool_ticks += now - section.since;
        pthread_setcancelstate(section.cancel_state, NULL);
        errno = section.saved_errno;
    }
    section.depth--;
}

bool mt_section_is_open(void)
{
    return section.depth;
}
