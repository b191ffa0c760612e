/* A run that mpitally itself slows down. The trace has the tool's time as one sum, so the cause is
 * the thing that the program does most of, weighed by roughly what each costs. */
#include <math.h>
#include <string.h>

#include "findings/context.h"

#define LEAST_SHARE 0.05
#define USUAL_CALL_NS 50

/* A cause whose usual cost is under this part of the overhead does not explain it. */
#define LEAST_EXPLAINED 0.01

typedef struct {
    const char *things, *advice;
    double usual_ns; /* that one of them costs */
    int64_t count;   /* in all ranks */
    const char *place;
} cause;

/* The cost of a fruitless poll only fills time in which the rank waits. */
static double harmful_ns(const mt_job_rank *rank)
{
    double in_mpi_ns = (double)(rank->overhead_ns - rank->tool_ns);
    double call_ns = rank->calls > 0 ? 2 * in_mpi_ns / (double)rank->calls : 0;
    return fmax((double)rank->overhead_ns - fmax(call_ns, USUAL_CALL_NS) * (double)rank->polls, 0);
}

static cause of_regions(mt_finding_context *context)
{
    cause found = {"visits to regions",
                   "Mark larger pieces of work: a visit should last 100 us or more.", 500, 0, ""};
    const mt_job_rank_region *most = NULL;
    MT_EACH (region, &context->job->rank_regions) {
        mt_add(&found.count, region->calls);
        if (!most || region->calls > most->calls)
            most = region;
    }
    if (most)
        found.place = mt_finding_print(context, "region '%.200s', with %s visits on rank %d",
                                       context->job->regions.rows[most->region].name,
                                       mt_words_count((double)most->calls).text, most->rank);
    return found;
}

static cause of_threads(const mt_job *job)
{
    cause found = {"threads", "Keep threads in a pool, instead of starting one for each task.",
                   5000, 0, ""};
    MT_EACH (thread, &job->threads)
        found.count += thread->thread > 0 && thread->role != MT_THREAD_MPI;
    return found;
}

static bool is_pause(const char *function)
{
    return strcmp(function, "MPI_Pcontrol") == 0;
}

static bool takes_many_requests(const char *function)
{
    return strstr(function, "any") || strstr(function, "some") ||
           strcmp(function, "MPI_Testall") == 0;
}

/* Counts the calls of the functions that `is_one` accepts, or of all if it is NULL. */
static cause of_calls(mt_finding_context *context, bool (*is_one)(const char *), cause found)
{
    const mt_job *job = context->job;
    const mt_job_site *most = NULL;
    MT_EACH (site, &job->sites) {
        if (is_one && !is_one(job->functions.rows[site->function].name))
            continue;
        mt_add(&found.count, site->calls);
        if (!most || site->calls > most->calls)
            most = site;
    }
    found.place = mt_finding_site(context, most, most ? most->calls : 0);
    return found;
}

static cause likeliest_cause(mt_finding_context *context)
{
    const cause causes[] = {
        of_regions(context),
        of_threads(context->job),
        of_calls(context, is_pause,
                 (cause){"calls of MPI_Pcontrol", "Pause around whole phases, not inside loops.",
                         500, 0, ""}),
        of_calls(
            context, takes_many_requests,
            (cause){"calls that search an array of requests",
                    "Pass shorter arrays, or complete many requests at once with MPI_Waitsome.",
                    500, 0, ""}),
        of_calls(context, NULL,
                 (cause){"MPI calls",
                         "Make fewer calls, or pause recording around them with MPI_Pcontrol; with "
                         "--interval, read counters less often.",
                         USUAL_CALL_NS, 0, ""}),
    };
    const cause *likeliest = causes;
    for (const cause *each = causes; each < causes + MT_COUNT(causes); each++)
        if (each->usual_ns * (double)each->count > likeliest->usual_ns * (double)likeliest->count)
            likeliest = each;
    return *likeliest;
}

/* Then their number is the program's own fault, and its finding comes first. */
static bool calls_cost_more(const mt_ledger *ledger)
{
    return mt_ledger_sum(ledger, MT_CAUSE_TINY_MESSAGES) + mt_ledger_sum(ledger, MT_CAUSE_LATENCY) +
               mt_ledger_sum(ledger, MT_CAUSE_BUSY_POLLING) >
           mt_ledger_sum(ledger, MT_CAUSE_OVERHEAD);
}

static void add(mt_finding_context *context, const mt_job_rank *worst, double stake_ns,
                double sum_ns)
{
    cause why = likeliest_cause(context);
    bool is_known = why.usual_ns * (double)why.count >= LEAST_EXPLAINED * sum_ns;
    mt_short_text share = mt_words_percent(stake_ns / (double)context->job->info.wall_ns);
    const char *whole = context->job->window.is_cut ? "window" : "run";
    mt_finding finding = mt_finding_of(
        mt_finding_print(context, "Recording itself takes %s of the %s.", share.text, whole),
        mt_finding_print(
            context,
            "mpitally's overhead is about %s on rank %d. Without it the program runs faster, and "
            "its ranks may wait elsewhere.",
            mt_words_ns((double)worst->overhead_ns).text, worst->rank),
        "",
        "The trace does not show why. Read counters less often (--interval), count fewer "
        "events, or write the trace to a faster disk.");
    finding.gain_ns = mt_finding_ns(stake_ns);
    finding.is_bound = true;
    finding.lost_ns = mt_finding_ns(mt_ledger_sum(&context->ledger, MT_CAUSE_OVERHEAD));
    finding.rank = worst->rank;
    if (is_known) {
        finding.headline =
            mt_finding_print(context, "Recording itself takes %s of the %s, for %s %s.", share.text,
                             whole, mt_words_count((double)why.count).text, why.things);
        finding.place = why.place;
        finding.advice = why.advice;
    }
    if (is_known && why.usual_ns == USUAL_CALL_NS && calls_cost_more(&context->ledger)) {
        finding.precedence = MT_FINDING_OF_SURROUNDINGS;
        finding.weight = 1;
    }
    mt_finding_add(context, finding);
}

/* All ranks wait for the one that has most to do, so its overhead counts even if it is alone. */
static void find(mt_finding_context *context)
{
    const mt_job_rank *worst = context->ledger.ranks.rows->rank, *latest = worst;
    double sum_ns = 0;
    MT_EACH (account, &context->ledger.ranks) {
        const mt_job_rank *rank = account->rank;
        sum_ns += harmful_ns(rank);
        if (harmful_ns(rank) > harmful_ns(worst))
            worst = rank;
        if (mt_plus(rank->compute_ns, rank->tool_ns) > mt_plus(latest->compute_ns, latest->tool_ns))
            latest = rank;
    }
    double stake_ns = fmax(sum_ns / (double)context->ledger.ranks.count, harmful_ns(latest));
    if (mt_finding_matters(context, stake_ns, 0) &&
        stake_ns > LEAST_SHARE * (double)context->job->info.wall_ns)
        add(context, worst, stake_ns, sum_ns);
}

const mt_finding_kind mt_overhead_finding = {
    .name = "overhead", .find = find, .precedence = MT_FINDING_OF_TOOL};
