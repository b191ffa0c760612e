/* The threads' time outside MPI. */
#ifndef MT_FINDINGS_LOSSES_STATES_H
#define MT_FINDINGS_LOSSES_STATES_H

#include "findings/losses/ledger.h"

/* Fills in the ranks, and returns the time that threads were idle while another was in MPI. */
double mt_account_for_states(mt_ledger *ledger);

/* For how long a working thread needs a core: all its life, unless it only waits for the others. */
double mt_core_claim_ns(const mt_job_time *time);

#endif
