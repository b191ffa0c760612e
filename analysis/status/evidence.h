/* Whether a peer is to blame for a message that a thread waits on. A wait for several requests
 * lists them all, also those that are done, so the counts of both ranks have to tell. */
#ifndef MT_STATUS_EVIDENCE_H
#define MT_STATUS_EVIDENCE_H

#include "status/snapshot.h"

typedef enum {
    MT_MESSAGE_OWED,    /* the peer has not done its part */
    MT_MESSAGE_LIKELY,  /* the peer has sent one, or a small send needs no receive */
    MT_MESSAGE_MATCHED, /* it has arrived, or both sides are in MPI for it */
} mt_message_state;

/* For a send, receive or probe whose peer is a rank. */
mt_message_state mt_evidence_weigh(const mt_snapshot *snapshot, int32_t rank,
                                   const mt_snapshot_op *op);

#endif
