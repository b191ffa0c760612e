/* Where the ranks of a running, hung or killed job stand, and why. Nothing here writes a file. */
#ifndef MT_REPORT_STATUS_STATUS_H
#define MT_REPORT_STATUS_STATUS_H

#include "base/error.h"

/* mpitally status; the first argument is the command's name. Returns the exit status. */
int mt_status_command(int argc, char **argv);

/* The cause, in a few sentences of a line each, the chief one first. It reads every rank's profile.
 * The caller frees the text, which is safe for a terminal. */
mt_status mt_status_explain(const char *directory, char **sentences);

#endif
