/* The time that ranks wait for each other, by what the late rank did. */
#ifndef MT_FINDINGS_LOSSES_WAITS_H
#define MT_FINDINGS_LOSSES_WAITS_H

#include "findings/losses/ledger.h"

typedef struct {
    double in_calls_ns; /* the part of the time in MPI calls that is entered */
    double for_mpi_ns;  /* of that, what is left to enter: waits for ranks that were in MPI */
    size_t first_row;   /* of the waits in the ledger */
} mt_wait_totals;

/* Waits for work are entered as MT_CAUSE_IMBALANCE; balance.c tells its kinds apart. */
mt_wait_totals mt_account_for_waits(mt_ledger *ledger, mt_cause ending);

/* Shares a wait out over what the busiest rank ran for longer than the mean one. */
void mt_blame_busiest(mt_ledger *ledger, const mt_rank_account *busiest, double wait_ns,
                      bool across_groups);

#endif
