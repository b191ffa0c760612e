/* The names that a run tries in turn: DIR, DIR.1, DIR.2... A DIR that was never a run's own, such
 * as "." or the home directory, gets no sibling: there it is DIR, DIR/mpitally-run.1... */
#ifndef MT_RUNTIME_NAMES_H
#define MT_RUNTIME_NAMES_H

#include <limits.h>
#include <stddef.h>

#define MT_DEFAULT_PREFIX "mpitally-"

enum { MT_NAME_SIZE = 2 * PATH_MAX + 64, MT_NODE_NAME_SIZE = HOST_NAME_MAX + 16 };

typedef struct {
    char first[2 * PATH_MAX]; /* absolute */
    const char *infix;        /* between that and a number */
} mt_names;

/* A relative `name` is relative to `directory`. */
void mt_names_start(mt_names *names, const char *directory, const char *name);

void mt_names_get(const mt_names *names, int number, char path[MT_NAME_SIZE]);

/* node-HOST.SUFFIX */
void mt_names_of_node(const char *suffix, char name[MT_NODE_NAME_SIZE]);

#endif
