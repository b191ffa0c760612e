/* A rank whose memory keeps growing until the end. */
#include <math.h>

#include "findings/spot.h"
#include "model/hotspots.h"

#define LEAST_BYTES 32e6
#define LEAST_SHARE 0.25

enum { PARTS = 4 };

typedef struct {
    const mt_job_memory *first, *last;
} series;

static double rss_at(series readings, double share)
{
    double start_ns = (double)readings.first->time_ns;
    double time_ns = start_ns + share * ((double)readings.last->time_ns - start_ns);
    const mt_job_memory *after = readings.first + 1;
    while (after < readings.last && (double)after->time_ns < time_ns)
        after++;
    double span_ns = fmax((double)after->time_ns - (double)after[-1].time_ns, 1);
    return (double)after[-1].rss_bytes + ((double)after->rss_bytes - (double)after[-1].rss_bytes) *
                                             (time_ns - (double)after[-1].time_ns) / span_ns;
}

/* Set-up takes memory too, so the first part does not count. 0 unless all the others grow. */
static double steady_growth(series readings)
{
    if (readings.last - readings.first < PARTS)
        return 0;
    double base = rss_at(readings, 1.0 / PARTS), growth = (double)readings.last->rss_bytes - base;
    for (int part = 1; part < PARTS; part++)
        if (rss_at(readings, (part + 1.0) / PARTS) - rss_at(readings, (double)part / PARTS) <
            growth / (3 * PARTS))
            return 0;
    return growth >= LEAST_BYTES && growth >= LEAST_SHARE * base ? growth : 0;
}

/* New memory is first touched where the page faults are, and those are time in the kernel. */
static mt_spot find_spot(mt_finding_context *context, int32_t rank)
{
    size_t count;
    const mt_job_stack *stacks = mt_job_stacks_of(context->job, rank, &count);
    mt_weighted_frames frames = {0};
    for (size_t i = 0; i < count; i++)
        if (stacks[i].state == MT_DOING_KERNEL)
            context->short_of_memory |=
                MT_APPEND(&frames, stacks[i].frame, (double)stacks[i].duration_ns) != MT_OK;
    mt_spot spot = mt_spot_of(context, &frames, false);
    free(frames.rows);
    return spot;
}

static void add(mt_finding_context *context, series worst, const mt_rank_list *ranks)
{
    double growth = steady_growth(worst);
    double seconds = ((double)worst.last->time_ns - (double)worst.first->time_ns) / 1e9;
    mt_spot spot = find_spot(context, worst.first->rank);
    mt_finding finding = mt_finding_of(
        mt_finding_print(context, "The memory of %s keeps growing, by up to %s a second.",
                         mt_finding_ranks(context, ranks),
                         mt_words_bytes(growth / (seconds * (PARTS - 1) / PARTS)).text),
        mt_finding_print(context, "Rank %d has %s after a quarter of the run, and %s at its end.%s",
                         worst.first->rank,
                         mt_words_bytes((double)worst.last->rss_bytes - growth).text,
                         mt_words_bytes((double)worst.last->rss_bytes).text,
                         *spot.place ? " The place is where most time goes to the kernel, which "
                                       "is where new pages are first used."
                                     : ""),
        spot.place,
        "Free or reuse what each step allocates, or a longer run will run out of memory.");
    finding.rank = worst.first->rank;
    finding.frame = spot.frame;
    finding.weight = 0.15;
    mt_finding_add(context, finding);
}

static void find(mt_finding_context *context)
{
    const mt_job *job = context->job;
    series worst = {0}, each = {0};
    mt_rank_list ranks = {0};
    double most = 0;
    MT_EACH (reading, &job->memory) {
        if (!each.first || each.first->rank != reading->rank)
            each.first = reading;
        each.last = reading;
        if (reading + 1 < job->memory.rows + job->memory.count && reading[1].rank == reading->rank)
            continue;
        double growth = steady_growth(each);
        if (growth > 0)
            mt_rank_list_add(&ranks, reading->rank);
        if (growth > most) {
            most = growth;
            worst = each;
        }
    }
    if (worst.first)
        add(context, worst, &ranks);
}

const mt_finding_kind mt_memory_growth_finding = {.name = "memory_growth", .find = find};
