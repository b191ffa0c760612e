#include "runtime/calls/frames.h"

#include <stdlib.h>
#include <unwind.h>

#include "loader/process.h"
#include "runtime/calls/code_files.h"

typedef struct {
    uintptr_t outer, inner;
    mt_code_file ours[2];
    uintptr_t callee; /* an address in the function that was looked at last */
    bool found, passed, in_handler;
} search;

static bool is_ours(const search *state, uintptr_t address)
{
    for (size_t i = 0; i < MT_COUNT(state->ours); i++)
        if (address >= state->ours[i].start && address < state->ours[i].end)
            return true;
    return false;
}

/* A context gives the frame of the function that it called. Another function may since have taken
 * the wrapper's place on the stack, so the place alone proves nothing. */
static _Unwind_Reason_Code look_at(struct _Unwind_Context *context, void *data)
{
    search *state = data;
    uintptr_t frame = _Unwind_GetCFA(context);
    state->found = frame == state->outer && frame != state->inner && is_ours(state, state->callee);
    if (state->found)
        return _URC_NORMAL_STOP;
    int interrupted = 0;
    state->callee = _Unwind_GetIPInfo(context, &interrupted);
    state->in_handler |= interrupted != 0;
    state->passed |= frame >= state->outer;
    return _URC_NO_REASON;
}

mt_frame_state mt_frame_state_of(const void *outer, const void *inner)
{
    search state = {.outer = (uintptr_t)outer, .inner = (uintptr_t)inner};
    mt_code_file_at((const void *)mt_frame_state_of, &state.ours[0]);
    mt_code_file_at((const void *)mt_process_attach, &state.ours[1]);
    _Unwind_Backtrace(look_at, &state);
    /* Code without unwind tables ends the walk early. A deeper call is then taken to be inside. */
    if (!state.found && state.passed)
        return MT_FRAME_LEFT;
    return state.in_handler ? MT_FRAME_INTERRUPTED : MT_FRAME_CALLED_BACK;
}

static _Unwind_Reason_Code look_for_allocator(struct _Unwind_Context *context, void *found)
{
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    mt_code_file allocator;
    if (interrupted && mt_code_file_at((const void *)malloc, &allocator))
        *(bool *)found |= address >= allocator.start && address < allocator.end;
    return _URC_NO_REASON;
}

bool mt_frames_interrupt_allocator(void)
{
    bool found = false;
    _Unwind_Backtrace(look_for_allocator, &found);
    return found;
}
