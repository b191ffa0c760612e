/* Runs programs from inside an application without its noticing: no shell, no preload, none of its
 * descriptors, no SIGCHLD, and no child that its wait() could take. */
#ifndef MT_COMPONENTS_COMMAND_H
#define MT_COMPONENTS_COMMAND_H

#include "base/error.h"

enum { MT_COMMAND_LIMIT_MS = 1000, MT_COMMAND_MAX_OUTPUT = 64 << 10 };

/* The absolute path of the executable `name` on PATH, which the caller frees; or NULL. */
char *mt_command_find(const char *name);

/* arguments[0] is a path. Gives the standard output, which the caller frees. A program that passes
 * either limit is killed, with its children. */
mt_status mt_command_run(const char *const *arguments, char **output);

/* Starts a program in a session of its own, with /dev/null for input and output. */
mt_status mt_command_detach(const char *const *arguments);

#endif
