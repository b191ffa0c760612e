/* Tells apart why ranks wait for each other's work. */
#ifndef MT_FINDINGS_LOSSES_BALANCE_H
#define MT_FINDINGS_LOSSES_BALANCE_H

#include "findings/losses/ledger.h"
#include "model/rank_list.h"

mt_status mt_account_for_balance(mt_ledger *ledger);

/* The ranks of one group that are nearer to its busiest than to its mean, and the others. */
typedef struct {
    mt_rank_list ranks;
    double work_ns, instructions; /* means; the second is 0 unless all counted them */
} mt_rank_class;

typedef struct {
    const mt_rank_account *busiest;
    mt_rank_class heavy, light;
    int32_t node; /* that has all the heavy ranks and no others, or MT_ABSENT */
} mt_work_split;

mt_work_split mt_split_group(const mt_ledger *ledger, int32_t group);

#endif
