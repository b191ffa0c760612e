#include "findings/losses/transfer.h"

#include <math.h>
#include <string.h>

#include "timeline/scan/sites.h"

/* What calls cost on a quiet machine, to divide a site's time where the timeline does not. */
#define USUAL_CALL_NS 1000.0
#define USUAL_NS_PER_BYTE 0.25

/* A call that takes longer than this, without data or a wait, is not explained by latency. */
#define LONGEST_LATENCY_NS 20e6
/* Without a timeline waits are not seen, and what is slower than a poor network may be one. */
#define POOR_LATENCY_NS 200e3
#define POOR_NS_PER_BYTE 10.0
#define MOST_NS_PER_TINY_MESSAGE 20e3

/* While one rank waits for a core in a call, up to this many spin on theirs. */
#define MOST_HELD_UP 4.0

enum { MANY_MESSAGES = 5000 };

typedef struct {
    double local_ns; /* in calls that only ask or pack: that is work */
    double io_ns, poll_ns, latency_ns, bandwidth_ns, other_ns;
    double usual_ns;
} site_time;

mt_size_row mt_tiny_messages(const mt_job *job)
{
    mt_size_row tiny = {0};
    MT_EACH (size, &job->sizes)
        if (size->min_bytes < MT_TINY_BYTES) {
            mt_add(&tiny.messages, size->messages);
            mt_add(&tiny.bytes, size->bytes);
        }
    return tiny;
}

static bool is_collective(const char *function)
{
    static const char *const parts[] = {"arrier", "cast", "educe", "ather", "catter", "lltoall",
                                        "scan",   "Scan", "Comm_", "Win_",  "Cart_"};
    for (size_t i = 0; i < MT_COUNT(parts); i++)
        if (strstr(function, parts[i]))
            return true;
    return false;
}

/* `transfer` is NULL without a timeline, and then `waiting` is the share of waits in all calls. */
static site_time split_site(const mt_ledger *ledger, const mt_job_site *site,
                            const mt_transfer_row *transfer, double waiting)
{
    const mt_job_function *function = &ledger->job->functions.rows[site->function];
    double scale = ledger->timeline_scale;
    double all_ns = (double)MAX(site->duration_ns, 0);
    double wait_ns = transfer ? scale * (double)transfer->wait_ns : waiting * all_ns;
    double ns = function->outside_wall ? 0 : fmax(all_ns - wait_ns, 0);
    uint8_t traits = mt_site_traits(function->name);
    if (traits & MT_SITE_FILE)
        return (site_time){.io_ns = ns};
    if (traits & MT_SITE_ASKS)
        return (site_time){.local_ns = ns};

    double calls = fmax((double)site->calls - (double)site->polls, 0);
    double bytes = transfer ? scale * (double)transfer->bytes
                            : fmax((double)site->bytes_sent, (double)site->bytes_received);
    double per_call_ns =
        USUAL_CALL_NS * fmax(calls, transfer ? scale * (double)transfer->messages : 0);
    double per_byte_ns = USUAL_NS_PER_BYTE * fmax(bytes, 0);
    site_time time = {.poll_ns = fmin(fmax((double)site->poll_ns - wait_ns, 0), ns),
                      .usual_ns = 2 * (per_call_ns + per_byte_ns)};
    if (transfer && transfer->latency_ns > 0) {
        per_call_ns = (double)transfer->latency_ns;
        per_byte_ns = (double)MAX(transfer->bandwidth_ns, 0);
    }
    ns -= time.poll_ns;
    time.bandwidth_ns = ns * per_byte_ns / fmax(per_call_ns + per_byte_ns, 1);
    if (!transfer)
        time.bandwidth_ns = fmin(time.bandwidth_ns, POOR_NS_PER_BYTE * fmax(bytes, 0));
    ns -= time.bandwidth_ns;
    bool is_latency = ns <= (transfer ? LONGEST_LATENCY_NS : POOR_LATENCY_NS) * calls ||
                      (transfer && time.bandwidth_ns > ns);
    *(is_latency ? &time.latency_ns : &time.other_ns) = ns;
    return time;
}

static bool has_many_tiny_messages(const mt_ledger *ledger)
{
    double share = (double)mt_tiny_messages(ledger->job).messages /
                   fmax((double)ledger->job->info.messages, 1);
    MT_EACH (account, &ledger->ranks)
        if (share >= 0.5 && share * (double)account->metrics->messages >= MANY_MESSAGES)
            return true;
    return false;
}

/* Messages that each take long are held up by the network, however small they are. */
static void name_tiny_messages(mt_ledger *ledger, size_t first)
{
    const mt_job *job = ledger->job;
    double most_ns = 2 * MOST_NS_PER_TINY_MESSAGE * (double)mt_tiny_messages(job).messages, ns = 0;
    for (int pass = 0; pass < 2 && ns <= most_ns; pass++)
        for (size_t row = first; row < ledger->losses.count; row++) {
            mt_loss *loss = &ledger->losses.rows[row];
            if (loss->cause != MT_CAUSE_LATENCY ||
                is_collective(job->functions.rows[job->sites.rows[loss->site].function].name))
                continue;
            if (pass == 0)
                ns += loss->ns;
            else
                loss->cause = MT_CAUSE_TINY_MESSAGES;
        }
}

static void enter(mt_ledger *ledger, mt_cause cause, int32_t site, double ns)
{
    mt_loss loss = mt_loss_of(cause, MT_LOSS_OWN, MT_ABSENT, ns);
    loss.site = site;
    loss.state = MT_DOING_MPI;
    mt_ledger_add(ledger, loss);
}

static double moving_ns(const site_time *time)
{
    return time->latency_ns + time->bandwidth_ns + time->other_ns;
}

/* A rank that waits for a core inside a call looks like a slow network. Up to the time that they
 * did, that is the cause of what calls took beyond the usual. */
static void enter_sites(mt_ledger *ledger, const site_time *times, double scale)
{
    size_t count = ledger->job->sites.count;
    double unusual_ns = 0, all_ns = 0, off_ns = 0, mpi_ns = 0;
    for (size_t site = 0; site < count; site++) {
        all_ns += scale * moving_ns(&times[site]);
        unusual_ns += fmax(scale * moving_ns(&times[site]) - times[site].usual_ns, 0);
    }
    MT_EACH (account, &ledger->ranks) {
        off_ns += account->mpi_preempted_ns;
        mpi_ns += (double)account->rank->mpi_ns;
    }
    double stolen_ns = fmin(unusual_ns, fmin((double)ledger->ranks.count, MOST_HELD_UP) * off_ns);
    ledger->is_preempted_in_mpi =
        stolen_ns > all_ns / 4 && all_ns > 0.1 * ledger->run_ns * (double)ledger->ranks.count;
    double running = mpi_ns > 0 ? fmax(1 - off_ns / mpi_ns, 0) : 1;
    for (int32_t site = 0; (size_t)site < count; site++) {
        const site_time *time = &times[site];
        double ns = scale * moving_ns(time);
        double lost_ns = ns > time->usual_ns ? (ns - time->usual_ns) * stolen_ns / unusual_ns : 0;
        double kept = ns > 0 ? scale * (1 - lost_ns / ns) : 0;
        enter(ledger, MT_CAUSE_PREEMPTION, site, lost_ns + scale * (1 - running) * time->poll_ns);
        enter(ledger, MT_CAUSE_LATENCY, site, kept * time->latency_ns);
        enter(ledger, MT_CAUSE_BANDWIDTH, site, kept * time->bandwidth_ns);
        enter(ledger, MT_CAUSE_UNEXPLAINED, site, kept * time->other_ns);
        enter(ledger, MT_CAUSE_BUSY_POLLING, site, scale * running * time->poll_ns);
        enter(ledger, MT_CAUSE_IO, site, scale * time->io_ns);
        ledger->useful_ns += scale * time->local_ns;
    }
}

/* Returns their sum. */
static double split_sites(const mt_ledger *ledger, double waiting, site_time *times)
{
    const mt_job *job = ledger->job;
    MT_EACH (site, &job->sites)
        times[site - job->sites.rows] = split_site(ledger, site, NULL, waiting);
    MT_EACH (transfer, &job->timeline.transfers)
        if (ledger->has_waits && transfer->site >= 0)
            times[transfer->site] =
                split_site(ledger, &job->sites.rows[transfer->site], transfer, 0);
    double sum_ns = 0;
    for (size_t site = 0; site < job->sites.count; site++)
        sum_ns += moving_ns(&times[site]) + times[site].poll_ns + times[site].io_ns +
                  times[site].local_ns;
    return sum_ns;
}

mt_status mt_account_for_transfer(mt_ledger *ledger, const mt_wait_totals *waits)
{
    double mpi_ns = 0, tool_ns = 0;
    MT_EACH (account, &ledger->ranks) {
        mpi_ns += (double)account->rank->mpi_ns;
        tool_ns += fmax((double)account->rank->overhead_ns - (double)account->rank->tool_ns, 0);
    }
    double left_ns = fmax(mpi_ns - waits->in_calls_ns, 0);
    tool_ns = fmin(tool_ns, left_ns);
    left_ns -= tool_ns;

    site_time *times = calloc(ledger->job->sites.count + 1, sizeof *times);
    if (!times)
        return mt_fail_memory();
    double waiting = ledger->has_waits || mpi_ns <= 0 ? 0 : waits->in_calls_ns / mpi_ns;
    double sites_ns = split_sites(ledger, waiting, times);
    size_t first = ledger->losses.count;
    enter(ledger, MT_CAUSE_OVERHEAD, MT_ABSENT, tool_ns);
    bool fills = sites_ns > left_ns || (sites_ns > 0 && ledger->timeline_scale > 1);
    enter_sites(ledger, times, fills ? left_ns / sites_ns : 1);
    enter(ledger, MT_CAUSE_UNEXPLAINED, MT_ABSENT, fills ? 0 : left_ns - sites_ns);
    free(times);
    if (has_many_tiny_messages(ledger))
        name_tiny_messages(ledger, first);
    /* Only the other ranks can have waited for that. Beyond it, the late rank was itself waiting.
     */
    double wait_ns =
        fmin(waits->for_mpi_ns, (double)(ledger->ranks.count - 1) * (left_ns + tool_ns));
    if (!mt_ledger_spread(ledger, first, ledger->losses.count, MT_LOSS_WAIT, wait_ns))
        wait_ns = 0;
    wait_ns = waits->for_mpi_ns - wait_ns;
    if (!mt_ledger_spread(ledger, waits->first_row, first, MT_LOSS_WAIT, wait_ns))
        enter(ledger, MT_CAUSE_UNEXPLAINED, MT_ABSENT, wait_ns);
    return MT_OK;
}
