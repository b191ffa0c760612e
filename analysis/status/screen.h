/* The screen of `mpitally status`: the cause, then the ranks, those that are alike on one line. */
#ifndef MT_STATUS_SCREEN_H
#define MT_STATUS_SCREEN_H

#include "status/snapshot.h"

/* Unless `show_all`, ranks are grouped ever more loosely until they fit a screen. The caller frees
 * the text, which is safe for a terminal. */
mt_status mt_screen_draw(const mt_snapshot *snapshot, int64_t now_epoch_ns, bool show_all,
                         char **text);

#endif
