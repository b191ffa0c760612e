/* What the scan and the matching tell the sweep about each call. */
#ifndef MT_TIMELINE_WAITS_DEPENDENCY_H
#define MT_TIMELINE_WAITS_DEPENDENCY_H

#include <stdint.h>

typedef enum {
    /* At the call's end, on one call of the peer: */
    MT_DEPENDENCY_SENDER,   /* it completes a receive */
    MT_DEPENDENCY_RECEIVER, /* it completes a send, which may have needed the receiver */
    MT_DEPENDENCY_SYNCHRONOUS_RECEIVER,
    MT_DEPENDENCY_TARGET, /* it went on once the target of its one-sided operations was in MPI */
    /* At the call's end: */
    MT_DEPENDENCY_POLLS, /* fruitless polls came before it; this is then its first row */
    MT_DEPENDENCY_LEAVE, /* it completes a collective */
    MT_DEPENDENCY_LOCK,  /* it may have had to get a lock */
    /* At the call's start: */
    MT_DEPENDENCY_ENTER, /* it posts a collective */
    MT_DEPENDENCY_UNLOCK,
    /* At MT_BEFORE_ALL_CALLS: the peer is the rank's neighbour in collective.comm. */
    MT_DEPENDENCY_SOURCE,
    MT_DEPENDENCY_DESTINATION,
} mt_dependency_type;

enum { MT_BEFORE_ALL_CALLS = -1 };
enum { MT_OP_UNKNOWN_NEIGHBORS = UINT8_MAX }; /* an op_kind, where the trace does not list them */

/* Addressed to the call's rank. */
typedef struct {
    int64_t moment;
    int32_t peer; /* or root, or target */
    uint8_t type, op_kind;
    union {
        uint8_t side;        /* the two groups of an intercommunicator are sides 0 and 1 */
        uint8_t is_blocking; /* the call posted its own end of the message too */
    };
    uint8_t is_inter;
    int64_t compute_ns; /* at the call's start; -1 if it has no span */
    int64_t length_ns;  /* of the call; if polls came before it, only their row has it right */
    union {
        struct {
            int64_t start, compute_ns;
            int64_t bytes; /* of the message */
        } peer_call;
        struct {
            int64_t start_ns, end_ns, busy_ns;
        } polls;
        struct {
            int64_t comm, sequence;
            int32_t members, own_rank;
        } collective;
        struct {
            int64_t window;
            int64_t asked;                 /* the start of the epoch's MPI_Win_lock, a moment */
            int32_t is_exclusive, is_late; /* late: the call comes after that one */
        } lock;
    };
} mt_dependency;

#endif
