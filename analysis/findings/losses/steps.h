/* Start-up, slow steps and a slowdown. They are work, so they count as lost only if large. */
#ifndef MT_FINDINGS_LOSSES_STEPS_H
#define MT_FINDINGS_LOSSES_STEPS_H

#include "findings/losses/ledger.h"

mt_status mt_account_for_steps(mt_ledger *ledger);

/* Of the run or its window, before the main loop. */
double mt_set_up_ns(const mt_job *job);

/* The longest that a rank took before it called MPI_Init, and the shortest time in that call. */
typedef struct {
    double before_ns, inside_ns;
    int32_t rank;
} mt_launch;

mt_launch mt_launch_of(const mt_ledger *ledger);

#endif
