#include "timeline/waits/targets.h"

#include <string.h>

#include "base/rows.h"
#include "timeline/engine/shuffle_reader.h"
#include "timeline/engine/step.h"
#include "timeline/ranks/span.h"
#include "timeline/waits/dependency.h"

enum {
    MOST_ROUNDS = 16, /* a call is held up by no more of the target's stretches than this */
    KEPT_ENTRIES = 256,
};

/* The start of one of the target's calls. */
typedef struct {
    int64_t start, time_ns; /* as a moment, and in job time */
    int64_t compute_ns, stretch_ns;
} entry;

typedef struct {
    const mt_ranks *ranks;
    int64_t slack_ns;
    mt_shuffle *accesses, *spans;
} search;

typedef struct {
    int32_t rank;
    const mt_node_clock *clock;
    mt_shuffle_reader spans;
    const mt_span *next;
    mt_span last; /* that has started */
    size_t count;
    entry entries[KEPT_ENTRIES]; /* those whose stretch no later one is as long as */
} target;

/* A rank's accesses to the target. */
typedef struct {
    mt_shuffle_sender *from;
    const mt_node_clock *clock;
    const mt_slow_access *next;
} origin;

static void keep_entry(target *own, entry added)
{
    while (own->count > 0 && own->entries[own->count - 1].stretch_ns <= added.stretch_ns)
        own->count--;
    if (own->count == KEPT_ENTRIES) {
        own->count /= 2;
        memcpy(own->entries, own->entries + own->count, own->count * sizeof(entry));
    }
    own->entries[own->count++] = added;
}

static void follow_until(target *own, int64_t time_ns)
{
    for (; own->next; own->next = mt_shuffle_next(&own->spans, mt_span)) {
        const mt_span *span = own->next;
        int64_t start_ns = mt_moment_ns(span->end) - span->span_ns;
        entry added = {mt_moment_at(start_ns), mt_job_time_ns(own->clock, start_ns),
                       span->compute_ns,
                       span->compute_ns - own->last.compute_ns - own->last.gap_ns};
        if (added.time_ns > time_ns)
            return;
        keep_entry(own, added);
        own->last = *span;
    }
}

/* The times of single polls are not recorded. If the target was polling far enough apart, the poll
 * that was needed is put at the call's end. */
static bool find_poll(const target *own, int64_t end_ns, int64_t shortest_ns, entry *found)
{
    const mt_span *polls = &own->last;
    int64_t last_ns = mt_moment_ns(polls->end), first_ns = last_ns - polls->span_ns;
    int64_t into_ns = end_ns - mt_job_time_ns(own->clock, first_ns);
    if (polls->polls < 2 || polls->gap_ns / (polls->polls - 1) < shortest_ns || into_ns <= 0)
        return false;
    if (into_ns - polls->span_ns > shortest_ns)
        return false;
    into_ns = MIN(into_ns, polls->span_ns);
    int64_t computed_ns = (int64_t)((__int128)polls->gap_ns * into_ns / polls->span_ns);
    *found = (entry){.start = mt_moment_at(first_ns + into_ns),
                     .compute_ns = polls->compute_ns + computed_ns};
    return true;
}

/* The last time during the call that the target came in from a stretch that can explain it. */
static bool find_entry(const target *own, int64_t end_ns, int64_t length_ns, entry *found)
{
    int64_t shortest_ns = length_ns / MOST_ROUNDS;
    if (find_poll(own, end_ns, shortest_ns, found))
        return true;
    for (size_t i = own->count; i-- > 0 && own->entries[i].time_ns > end_ns - length_ns;) {
        *found = own->entries[i];
        if (found->stretch_ns >= shortest_ns)
            return true;
    }
    return false;
}

static mt_heap_entry turn_of(origin *accessing)
{
    return (mt_heap_entry){mt_job_time_ns(accessing->clock, mt_moment_ns(accessing->next->end)),
                           accessing->from->sender, accessing};
}

static void take_accesses(target *own, mt_heap *turns, int64_t slack_ns, mt_shuffle_writer *out)
{
    while (turns->count) {
        origin *accessing = turns->rows[0].item;
        const mt_slow_access *access = accessing->next;
        entry found;
        follow_until(own, turns->rows[0].key + slack_ns);
        if (find_entry(own, turns->rows[0].key, access->length_ns, &found))
            *mt_shuffle_add(out, accessing->from->sender, mt_dependency) = (mt_dependency){
                access->end,
                own->rank,
                MT_DEPENDENCY_TARGET,
                .compute_ns = access->compute_ns,
                .length_ns = access->length_ns,
                .peer_call = {.start = found.start, .compute_ns = found.compute_ns}};
        if ((accessing->next = mt_shuffle_next(&accessing->from->reader, mt_slow_access)))
            mt_heap_replace(turns, turn_of(accessing));
        else
            mt_heap_pop(turns);
    }
}

/* The origins' clocks differ, so their rows are put in order only here. */
static mt_status take_origins(const search *job, int32_t rank, const mt_shuffle_senders *senders,
                              mt_shuffle_writer *out)
{
    origin *origins = calloc(senders->count, sizeof *origins);
    mt_heap turns = {0};
    bool has_room = origins;
    for (size_t i = 0; has_room && i < senders->count; i++) {
        mt_shuffle_sender *from = &senders->rows[i];
        origins[i] = (origin){from, mt_rank_clock(job->ranks, from->sender),
                              mt_shuffle_next(&from->reader, mt_slow_access)};
        has_room = !origins[i].next || mt_heap_push(&turns, turn_of(&origins[i]));
    }
    target own = {rank, mt_rank_clock(job->ranks, rank),
                  .spans = mt_shuffle_reader_open(job->spans, rank)};
    own.next = mt_shuffle_next(&own.spans, mt_span);
    if (has_room)
        take_accesses(&own, &turns, job->slack_ns, out);
    mt_shuffle_reader_close(&own.spans);
    free(turns.rows);
    free(origins);
    return has_room ? MT_OK : mt_fail_memory();
}

static mt_status search_target(void *context, int32_t rank, int32_t thread, mt_shuffle_writer *out)
{
    (void)thread;
    const search *job = context;
    mt_shuffle_senders senders;
    mt_status status = mt_shuffle_senders_open(&senders, job->accesses, rank);
    if (status == MT_OK && senders.count)
        status = take_origins(job, rank, &senders, out);
    mt_shuffle_senders_close(&senders);
    return status;
}

mt_status mt_find_late_targets(const mt_team *team, const mt_ranks *ranks, int64_t slack_ns,
                               mt_shuffle *accesses, mt_shuffle *spans, mt_shuffle *dependencies)
{
    MT_TRY(mt_shuffle_deliver(accesses, team, ranks->firsts));
    if (accesses->packets.count)
        mt_shuffle_sort(spans);
    mt_step step = {"following one-sided calls",
                    ranks->firsts,
                    search_target,
                    &(search){ranks, slack_ns, accesses, spans},
                    {dependencies},
                    {accesses, spans}};
    MT_TRY(mt_step_run(team, &step));
    mt_shuffle_close(accesses);
    return MT_OK;
}
