#include "findings/losses/account.h"

#include <math.h>

#include "findings/losses/balance.h"
#include "findings/losses/cores.h"
#include "findings/losses/states.h"
#include "findings/losses/steps.h"
#include "findings/losses/transfer.h"
#include "findings/losses/waits.h"

static mt_status list_ranks(mt_ledger *ledger, const mt_rank_metrics_list *all)
{
    const mt_job *job = ledger->job;
    size_t next = 0;
    MT_EACH (metrics, all) {
        const mt_job_rank *rank = metrics->rank;
        while (next < job->times.count && job->times.rows[next].rank < rank->rank)
            next++;
        size_t first = next;
        while (next < job->times.count && job->times.rows[next].rank == rank->rank)
            next++;
        MT_TRY(MT_APPEND(&ledger->ranks, .metrics = metrics, .rank = rank,
                         .times = next > first ? &job->times.rows[first] : NULL,
                         .time_count = next - first, .compute_ns = (double)rank->compute_ns));
        ledger->run_ns = fmax(ledger->run_ns, (double)rank->wall_ns - (double)rank->paused_ns);
    }
    return MT_OK;
}

/* Later steps take parts of what earlier ones have entered. */
mt_status mt_account_for_run(const mt_job *job, const mt_rank_metrics_list *metrics,
                             mt_cause ending, mt_ledger *ledger)
{
    *ledger = (mt_ledger){.job = job};
    MT_TRY(list_ranks(ledger, metrics));
    if (ledger->ranks.count == 0)
        return MT_OK;
    double idle_in_mpi_ns = mt_account_for_states(ledger);
    MT_TRY(mt_find_crowds(ledger));

    size_t first_in_mpi = ledger->losses.count;
    mt_wait_totals waits = mt_account_for_waits(ledger, ending);
    MT_TRY(mt_account_for_transfer(ledger, &waits));
    mt_ledger_spread(ledger, first_in_mpi, ledger->losses.count, MT_LOSS_IDLE, idle_in_mpi_ns);
    ledger->threads = ledger->run_ns > 0 ? mt_ledger_core_ns(ledger) / ledger->run_ns : 0;

    MT_TRY(mt_account_for_steps(ledger));
    MT_TRY(mt_account_for_balance(ledger));
    mt_account_for_cores(ledger);
    return ledger->short_of_memory ? mt_fail_memory() : MT_OK;
}
