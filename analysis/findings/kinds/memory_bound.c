/* The hottest code, where the counters say that it waits for memory. */
#include <string.h>

#include "findings/context.h"
#include "model/frames.h"
#include "model/hotspots.h"

#define LEAST_SHARE 0.2
#define LEAST_STALLED 0.4
#define MANY_MISSES 0.01 /* an instruction */

enum { MOST_ROUTINES = 3 };

static double count_of(const mt_job *job, int32_t routine, const char *event)
{
    double total = 0;
    MT_EACH (count, &job->routine_counters)
        if (count->routine == routine && strcmp(job->events.rows[count->event].name, event) == 0)
            total += (double)count->total;
    return total;
}

static bool judge(mt_finding_context *context, const mt_hotspot *hot, double share)
{
    const mt_job *job = context->job;
    double cycles = count_of(job, hot->routine, "PAPI_TOT_CYC");
    double instructions = count_of(job, hot->routine, "PAPI_TOT_INS");
    double stalls = count_of(job, hot->routine, "PAPI_MEM_SCY");
    double misses = count_of(job, hot->routine, "PAPI_L2_TCM");
    if (cycles <= 0 || instructions <= 0 ||
        (stalls > 0 ? stalls < LEAST_STALLED * cycles
                    : misses < MANY_MISSES * instructions || instructions >= cycles))
        return false;
    char place[MT_PLACE_TEXT_SIZE];
    mt_finding finding = mt_finding_of(
        mt_finding_print(context, "%.200s, with %s of the compute time, %swaits for memory.",
                         job->routines.rows[hot->routine].name, mt_words_percent(share).text,
                         stalls > 0 ? "" : "probably "),
        mt_finding_print(
            context, "It runs %.2f instructions a cycle, and %s.", instructions / cycles,
            stalls > 0 ? mt_finding_print(context, "is stalled on memory in %s of its cycles",
                                          mt_words_percent(stalls / cycles).text)
                       : mt_finding_print(context, "misses the level 2 cache %.0f times in 1,000",
                                          1000 * misses / instructions)),
        mt_finding_print(context, "%s", mt_frame_text(job, hot->frame, place)),
        "Go through the data in order, in blocks that fit the cache, or store it smaller. More "
        "ranks on a node will gain little.");
    finding.headline = mt_finding_print(context, "The function %s", finding.headline);
    finding.frame = hot->frame;
    if (stalls > 0) {
        double stalled_ns = MIN(stalls / cycles, 1) * (double)hot->self_ns;
        finding.gain_ns = mt_finding_ns(stalled_ns / MAX(context->ledger.threads, 1));
        finding.is_bound = true;
        /* No program is rid of all its stalls. */
        finding.weight = stalled_ns / context->net_ns / 4;
    }
    mt_finding_add(context, finding);
    return true;
}

static void find(mt_finding_context *context)
{
    if (context->job->routine_counters.count == 0)
        return;
    mt_hotspots hotspots;
    mt_hotspot_filter running = {MT_ABSENT, MT_ABSENT, MT_STATES_RUNNING, false};
    context->short_of_memory |= mt_hotspots_make(context->job, running, &hotspots) != MT_OK;
    double all_ns = 0;
    MT_EACH (hot, &hotspots)
        all_ns += (double)hot->self_ns;
    for (size_t i = 0; i < MIN(hotspots.count, MOST_ROUTINES); i++) {
        double share = (double)hotspots.rows[i].self_ns / all_ns;
        if (share >= LEAST_SHARE && judge(context, &hotspots.rows[i], share))
            break;
    }
    free(hotspots.rows);
}

const mt_finding_kind mt_memory_bound_finding = {.name = "memory_bound", .find = find};
