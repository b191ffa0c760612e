/* Cores that the job's threads share, that other processes take, or that nobody uses. */
#ifndef MT_FINDINGS_LOSSES_CORES_H
#define MT_FINDINGS_LOSSES_CORES_H

#include "findings/losses/ledger.h"

/* Finds the ranks whose threads have too few CPUs between them, and their preemption in MPI. */
mt_status mt_find_crowds(mt_ledger *ledger);

/* Tells the causes of preemption apart, and enters the unused cores. */
void mt_account_for_cores(mt_ledger *ledger);

typedef struct {
    double given, used; /* summed over the nodes for which the first is known */
} mt_core_count;

mt_core_count mt_count_cores(mt_ledger *ledger);

/* Of a list such as "0-3,8"; 0 if it is none. */
long mt_count_cpus(const char *list);

#endif
