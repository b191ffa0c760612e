/* A rank's spool or trace in a node's file has a path that goes on past that file's name, as in
 * DIR/node-a.h5/rank-000003.h5. The system answers such a path with ENOTDIR. */
#ifndef MT_TRACE_MEMBER_PATH_H
#define MT_TRACE_MEMBER_PATH_H

#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The name of a rank's group in a node's trace. */
#define MT_MEMBER_GROUP "rank-%06d"

/* Call it when the system has refused `path`. If that is a member's, gives the path of the node's
 * file and returns the rank; else returns -1 and keeps errno. */
static inline int32_t mt_member_split_path(const char *path, char container[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    if (errno != ENOTDIR || !slash || strncmp(slash, "/rank-", strlen("/rank-")) != 0)
        return -1;
    snprintf(container, PATH_MAX, "%.*s", (int)(slash - path), path);
    return (int32_t)(strtoul(slash + strlen("/rank-"), NULL, 10) & INT32_MAX);
}

#endif
