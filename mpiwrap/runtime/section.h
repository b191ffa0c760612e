/* Brackets the runtime's slow work on an application's thread. Inside, the thread cannot be
 * cancelled while it holds a lock of ours; afterwards errno is as it was. Sections nest. */
#ifndef MT_RUNTIME_SECTION_H
#define MT_RUNTIME_SECTION_H

#include "runtime/call.h"

void mt_section_enter(void);

/* The outermost section's time counts as the tool's, if there is a `call` to charge and the wall
 * time runs. */
void mt_section_leave(mt_call *call);

/* True in a signal handler that has interrupted a section, which must then take no lock. */
bool mt_section_is_open(void);

#endif
