/* What a rank and its node's helper, mpitally-node, say to each other.
 *
 * Each request has a connection of its own, so a rank keeps no socket that its application could
 * close or pass to a child. The socket is abstract and the memory has no name: nothing outlives the
 * processes. */
#ifndef MT_RUNTIME_HELPER_PROTOCOL_H
#define MT_RUNTIME_HELPER_PROTOCOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { MT_HELPER_PATIENCE_MS = 5000 };

typedef enum {
    MT_ASK_WATCH,    /* brings MT_WATCH_* descriptors */
    MT_ASK_MIRROR,   /* gets memory that goes to `offset` in the spool when the rank ends */
    MT_ASK_WRITE,    /* `bytes` follow, for `offset` in the spool */
    MT_ASK_NODE_SHM, /* gets the memory that the node's ranks share */
    MT_ASK_SPOOL,    /* gets a descriptor of the rank's spool */
    /* Of a logged rank that has finalized, or that exits or aborts without. If the answer is
     * `must_wait`, the connection stays open until the log is written or has stalled. */
    MT_ASK_LEAVE,
    MT_ASK_LEAVE_FAILED,
} mt_ask;

enum {
    MT_WATCH_LIFE, /* memory with a robust mutex, which the rank holds until it needs no helper */
    MT_WATCH_SPOOL,
    MT_WATCH_STAT,  /* its /proc/self/stat, if it has one */
    MT_WATCH_PIDFD, /* if the kernel has those */
    MT_MESSAGE_FILES,
};

/* A request or its answer. Descriptors that are not -1 travel with it. */
typedef struct {
    mt_ask ask;
    int32_t rank;
    uint64_t offset, bytes;
    int32_t error;    /* an answer's errno */
    int32_t is_first; /* to be given the node's memory */
    int files[MT_MESSAGE_FILES];
    int64_t must_wait;
} mt_message;

#define MT_NO_FILES .files = {-1, -1, -1, -1}

struct sockaddr_un mt_helper_address(const char *name);
bool mt_peer_is_same_user(int connection);

/* These fail with errno, also when the other side is silent for MT_HELPER_PATIENCE_MS. */
bool mt_message_send(int connection, const mt_message *message);
bool mt_message_receive(int connection, mt_message *message);
bool mt_bytes_send(int connection, const void *bytes, size_t count);
bool mt_bytes_receive(int connection, void *bytes, size_t count);

void mt_message_close_files(mt_message *message);

/* A descriptor of that much memory, or -1 with errno. */
int mt_memory_create(size_t bytes);
/* NULL with errno. Every page is allocated now, since one that is refused later is a SIGBUS. */
void *mt_memory_map(int file, size_t bytes);

#endif
