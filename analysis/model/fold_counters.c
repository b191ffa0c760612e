#include "model/fold_counters.h"

#include "base/clock.h"
#include "base/rows.h"

static mt_status add_events(mt_fold *fold, const mt_profile *profile)
{
    mt_job *job = fold->job;
    fold->event_rows.count = 0;
    MT_EACH (event, &profile->events) {
        size_t row;
        MT_TRY(mt_index_find_text(&fold->events, &row, event->name));
        if (row == job->events.count) {
            MT_TRY(MT_APPEND(&job->events, .unit = "", .absent = "", .min_holder = MT_ABSENT,
                             .max_holder = MT_ABSENT, .sum = MT_ABSENT, .min = MT_ABSENT,
                             .max = MT_ABSENT, .in_mpi = MT_ABSENT));
            MT_TRY(mt_job_keep(job, event->name, &job->events.rows[row].name));
        }
        mt_job_event *total = &job->events.rows[row];
        total->flags |= event->flags;
        if (!*total->unit)
            MT_TRY(mt_job_keep(job, event->unit, &total->unit));
        if (!*total->absent)
            MT_TRY(mt_job_keep(job, event->absent, &total->absent));
        MT_TRY(MT_APPEND(&fold->event_rows, (int32_t)row));
    }
    return MT_OK;
}

/* All ranks of a node count from the same first reading, so the latest is the largest. */
static mt_status add_node_counter(mt_fold *fold, int32_t node, int32_t event,
                                  const mt_counter_row *counter, bool is_energy)
{
    mt_job *job = fold->job;
    size_t row;
    MT_TRY(mt_index_find(&fold->network, &row, "%d %d", node, event));
    if (row == job->network.count) {
        MT_TRY(MT_APPEND(&job->network, .node = node, .event = event));
        MT_TRY(MT_APPEND(&fold->is_energy, false));
    }
    fold->is_energy.rows[row] |= is_energy;
    mt_job_network *total = &job->network.rows[row];
    total->total = MAX(total->total, counter->total);
    total->flags |= counter->flags;
    return MT_OK;
}

static mt_status add_share(mt_index **index, mt_job_shares *shares, int32_t owner, int32_t event,
                           int64_t amount)
{
    size_t row;
    MT_TRY(mt_index_find(index, &row, "%d %d", owner, event));
    if (row == shares->count)
        MT_TRY(MT_APPEND(shares, .owner = owner, .event = event));
    mt_add(&shares->rows[row].total, amount);
    return MT_OK;
}

static int by_event_and_thread(const void *first, const void *second)
{
    const mt_job_counter *a = first, *b = second;
    return a->event != b->event ? MT_ORDER(a->event, b->event) : MT_ORDER(a->thread, b->thread);
}

/* A rank that was killed long after its last reading has counted more. */
static uint32_t flags_of(const mt_counter_row *counter, const mt_rank_info *info)
{
    int64_t unread_ns = mt_minus(info->end_ns, counter->time_ns);
    bool is_stale = info->ending != MT_ENDING_FINALIZED && counter->thread == 0 &&
                    counter->time_ns > 0 && unread_ns > MT_NS_PER_SECOND &&
                    unread_ns > mt_minus(info->end_ns, info->start_ns) / 20;
    return counter->flags | (is_stale ? MT_COUNT_DROPPED : 0);
}

mt_status mt_fold_counters(mt_fold *fold, const mt_profile *profile, const mt_job_rank *rank)
{
    mt_job *job = fold->job;
    MT_TRY(add_events(fold, profile));
    const int32_t *events = fold->event_rows.rows;
    size_t first = job->counters.count;
    MT_EACH (counter, &profile->counters) {
        int32_t event = events[counter->event];
        if (counter->total < 0)
            continue;
        if (job->events.rows[event].flags & MT_EVENT_NODE)
            MT_TRY(add_node_counter(fold, rank->node, event, counter,
                                    profile->events.rows[counter->event].flags & MT_EVENT_ENERGY));
        else
            MT_TRY(MT_APPEND(&job->counters, rank->rank, counter->thread, event, counter->total,
                             job->events.rows[event].flags & MT_EVENT_GAUGE || counter->in_mpi < 0
                                 ? MT_ABSENT
                                 : MIN(counter->in_mpi, counter->total),
                             flags_of(counter, &profile->info)));
    }
    MT_SORT_FROM(&job->counters, first, by_event_and_thread);
    MT_EACH (share, &profile->site_counters)
        MT_TRY(add_share(&fold->site_counters, &job->site_counters,
                         job->rank_sites.rows[rank->first_site + share->owner].site,
                         events[share->event], share->total));
    size_t first_region = job->rank_regions.count - profile->regions.count;
    MT_EACH (share, &profile->region_counters)
        MT_TRY(add_share(&fold->region_counters, &job->region_counters,
                         job->rank_regions.rows[first_region + share->owner].region,
                         events[share->event], share->total));
    return MT_OK;
}

static void add_holder(mt_job_event *event, int32_t holder, int64_t total)
{
    if (event->holders++ == 0 || total < event->min) {
        event->min = total;
        event->min_holder = holder;
    }
    if (total > event->max) {
        event->max = total;
        event->max_holder = holder;
    }
    mt_add(&event->sum, total);
}

static int by_node_and_event(const void *first, const void *second)
{
    const mt_job_network *a = first, *b = second;
    return a->node != b->node ? MT_ORDER(a->node, b->node) : MT_ORDER(a->event, b->event);
}

/* One that was stuck or lost from the start says nothing. */
static bool has_counted(const mt_job_network *counter)
{
    return counter->total > 0 ||
           (counter->total == 0 && !(counter->flags & (MT_COUNT_SATURATED | MT_COUNT_DROPPED)));
}

void mt_fold_finish_counters(const mt_fold *fold)
{
    mt_job *job = fold->job;
    int64_t rank_total = 0;
    MT_EACH (counter, &job->counters) {
        mt_job_event *event = &job->events.rows[counter->event];
        event->quality |= counter->flags;
        mt_add(&event->in_mpi, counter->in_mpi);
        if (event->flags & MT_EVENT_GAUGE)
            rank_total = MAX(rank_total, counter->total);
        else
            mt_add(&rank_total, counter->total);
        const mt_job_counter *next = counter + 1;
        if (next == job->counters.rows + job->counters.count || next->rank != counter->rank ||
            next->event != counter->event) {
            add_holder(event, counter->rank, rank_total);
            rank_total = 0;
        }
    }

    MT_EACH (counter, &job->network)
        if (fold->is_energy.rows[counter - job->network.rows] && has_counted(counter))
            mt_add(&job->nodes.rows[counter->node].energy_uj, counter->total);
    MT_SORT(&job->network, by_node_and_event);
    MT_EACH (counter, &job->network) {
        mt_job_event *event = &job->events.rows[counter->event];
        mt_job_node *node = &job->nodes.rows[counter->node];
        event->quality |= counter->flags;
        if (!has_counted(counter)) {
            counter->total = MT_ABSENT;
            continue;
        }
        add_holder(event, counter->node, counter->total);
        if (event->flags & MT_EVENT_SENT)
            mt_add(&node->wire_sent, counter->total);
        if (event->flags & MT_EVENT_RECEIVED)
            mt_add(&node->wire_received, counter->total);
    }
}
