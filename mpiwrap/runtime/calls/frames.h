/* Whether a thread is still inside a wrapper, which an error handler may have left by longjmp or by
 * an exception. Only the stack can tell. */
#ifndef MT_RUNTIME_CALLS_FRAMES_H
#define MT_RUNTIME_CALLS_FRAMES_H

#include <stdbool.h>

typedef enum {
    MT_FRAME_LEFT,
    MT_FRAME_CALLED_BACK, /* the wrapper's call has led here */
    MT_FRAME_INTERRUPTED, /* by a signal, whose handler has */
} mt_frame_state;

/* Of the wrapper at the frame `outer`, as seen from one at `inner`. */
mt_frame_state mt_frame_state_of(const void *outer, const void *inner);

/* Whether this is a signal handler that has interrupted the library of malloc, whose lock the
 * thread may then hold. */
bool mt_frames_interrupt_allocator(void);

#endif
