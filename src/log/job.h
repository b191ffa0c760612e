/* What the rank that starts a helper tells it of a job that is to be logged. */
#ifndef MT_LOG_JOB_H
#define MT_LOG_JOB_H

/* mpitally-node's arguments after its socket. */
enum {
    MT_LOG_DIRECTORY,
    MT_LOG_JOB_ID,
    MT_LOG_STEP,       /* or "" */
    MT_LOG_KEY,        /* equal on all nodes, and unlike that of the user's other running jobs */
    MT_LOG_WORLD_SIZE, /* in decimal */
    MT_LOG_SPREAD,     /* MT_LOG_ONE_NODE, or anything else if there may be several */
    MT_LOG_ARGUMENTS,
};

#define MT_LOG_ONE_NODE "one-node"

#endif
