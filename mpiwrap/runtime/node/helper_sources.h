/* The part of mpitally-node that reads, when a rank asks, the sources that no rank can read. */
#ifndef MT_RUNTIME_NODE_HELPER_SOURCES_H
#define MT_RUNTIME_NODE_HELPER_SOURCES_H

/* Gives the descriptor of the node's shared memory, or minus an errno. */
int mt_helper_sources_start(void);

/* Before the exit: sees a command that is under way to its end, or nobody would enforce its limit.
 */
void mt_helper_sources_finish(void);

#endif
