/* The time that ranks wait for each other, by what the late rank did. */
#ifndef MT_FINDINGS_LOSSES_WAITS_H
#define MT_FINDINGS_LOSSES_WAITS_H

#include "findings/losses/ledger.h"

typedef struct {
    double in_calls_ns; /* the part of the time in MPI calls that is entered */
    double for_mpi_ns;  /* of that, what is left to enter: waits for ranks that were in MPI */
} mt_wait_totals;

/* Waits for work are entered as MT_CAUSE_IMBALANCE; balance.c tells its kinds apart. */
mt_wait_totals mt_account_for_waits(mt_ledger *ledger, mt_cause ending);

#endif
