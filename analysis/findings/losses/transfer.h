/* The time in MPI calls that is no wait for another rank. */
#ifndef MT_FINDINGS_LOSSES_TRANSFER_H
#define MT_FINDINGS_LOSSES_TRANSFER_H

#include "findings/losses/waits.h"

mt_status mt_account_for_transfer(mt_ledger *ledger, const mt_wait_totals *waits);

enum { MT_TINY_BYTES = 1024 };

/* Point-to-point messages below that size, and their bytes. */
mt_size_row mt_tiny_messages(const mt_job *job);

#endif
