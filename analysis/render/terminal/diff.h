/* The comparison of runs, for a terminal. */
#ifndef MT_RENDER_TERMINAL_DIFF_H
#define MT_RENDER_TERMINAL_DIFF_H

#include <stdio.h>

#include "views/diff/diff.h"

/* A table of changes has at most `top` rows. */
mt_status mt_terminal_diff(FILE *stream, const mt_diff_run *runs, size_t count, size_t top);

#endif
