/* The queries of the threads' and the nodes' counters. */
#include <math.h>

#include "base/clock.h"
#include "model/rows.h"
#include "report/query/query.h"

static mt_status counters(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (counter, &job->counters) {
        const mt_job_event *event = &job->events.rows[counter->event];
        mt_cell_count(sheet, counter->rank);
        mt_cell_count(sheet, counter->thread);
        mt_cell_text(sheet, event->name);
        mt_cell_count(sheet, counter->total);
        mt_cell_count(sheet, counter->in_mpi);
        mt_cell_count(sheet, counter->in_mpi < 0 ? MT_ABSENT : counter->total - counter->in_mpi);
        mt_cell_flag(sheet, counter->flags & (MT_COUNT_ESTIMATED | MT_COUNT_SCALED));
        mt_cell_flag(sheet, counter->flags & MT_COUNT_SCALED);
        mt_cell_flag(sheet, counter->flags & MT_COUNT_DROPPED);
        mt_cell_text(sheet, event->unit);
    }
    return MT_OK;
}

static const char *class_of(const mt_job_event *event)
{
    return event->flags & MT_EVENT_ERROR        ? "error"
           : event->flags & MT_EVENT_CONGESTION ? "congestion"
           : event->flags & MT_EVENT_SENT       ? "sent"
           : event->flags & MT_EVENT_RECEIVED   ? "received"
           : event->flags & MT_EVENT_GAUGE      ? "level"
                                                : "";
}

static void lower_bound_flags(mt_sheet *sheet, uint32_t flags)
{
    mt_cell_flag(sheet, flags & MT_COUNT_SATURATED);
    mt_cell_flag(sheet, flags & MT_COUNT_RESET);
    mt_cell_flag(sheet, flags & MT_COUNT_DROPPED);
}

static mt_status network(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (counter, &job->network) {
        const mt_job_event *event = &job->events.rows[counter->event];
        mt_cell_text(sheet, job->nodes.rows[counter->node].name);
        mt_cell_text(sheet, event->name);
        mt_cell_count(sheet, counter->total);
        mt_cell_text(sheet, event->unit);
        mt_cell_text(sheet, class_of(event));
        lower_bound_flags(sheet, counter->flags);
    }
    return MT_OK;
}

static void holder(mt_sheet *sheet, const mt_job *job, const mt_job_event *event, int32_t row)
{
    if (event->holders > 0 && event->flags & MT_EVENT_NODE)
        mt_cell_text(sheet, job->nodes.rows[row].name);
    else
        mt_cell_count(sheet, row);
}

static mt_status events(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (event, &job->events) {
        mt_cell_text(sheet, event->name);
        mt_cell_text(sheet, event->flags & MT_EVENT_NODE ? "node" : "rank");
        mt_cell_count(sheet, event->holders);
        mt_cell_count(sheet, event->flags & MT_EVENT_GAUGE ? MT_ABSENT : event->sum);
        mt_cell_count(sheet, event->min);
        mt_cell_real(sheet, event->holders ? (double)event->sum / event->holders : NAN);
        mt_cell_count(sheet, event->max);
        holder(sheet, job, event, event->min_holder);
        holder(sheet, job, event, event->max_holder);
        mt_cell_count(sheet, event->in_mpi);
        mt_cell_text(sheet, event->unit);
        mt_cell_text(sheet, class_of(event));
        mt_cell_flag(sheet, event->quality & MT_COUNT_SCALED);
        lower_bound_flags(sheet, event->quality);
        mt_cell_text(sheet, event->absent);
    }
    return MT_OK;
}

static mt_status nodes(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (node, &job->nodes) {
        mt_cell_text(sheet, node->name);
        mt_cell_count(sheet, node->ranks);
        mt_cell_count(sheet, node->wire_sent);
        mt_cell_count(sheet, node->wire_received);
        mt_cell_count(sheet, node->mpi_sent);
        mt_cell_count(sheet, node->mpi_received);
    }
    return MT_OK;
}

static double per_second(int64_t bytes, int64_t duration_ns)
{
    return bytes < 0 ? NAN : (double)bytes * MT_NS_PER_SECOND / (double)duration_ns;
}

static mt_status rates(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (rate, &job->rates) {
        mt_cell_text(sheet, rate->node == MT_WHOLE_JOB ? "" : job->nodes.rows[rate->node].name);
        mt_cell_seconds(sheet, rate->start_ns);
        mt_cell_seconds(sheet, rate->duration_ns);
        mt_cell_count(sheet, rate->bytes_sent);
        mt_cell_count(sheet, rate->bytes_received);
        mt_cell_real(sheet, per_second(rate->bytes_sent, rate->duration_ns));
        mt_cell_real(sheet, per_second(rate->bytes_received, rate->duration_ns));
    }
    return MT_OK;
}

static void event_and_total(mt_sheet *sheet, const mt_job *job, const mt_job_share *share)
{
    mt_cell_text(sheet, job->events.rows[share->event].name);
    mt_cell_count(sheet, share->total);
    mt_cell_text(sheet, job->events.rows[share->event].unit);
}

static mt_status site_counters(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (share, &job->site_counters) {
        mt_cells_site(sheet, job, share->owner);
        event_and_total(sheet, job, share);
    }
    return MT_OK;
}

static int by_owner_and_event(const void *first, const void *second)
{
    const mt_job_share *a = first, *b = second;
    return a->owner != b->owner ? MT_ORDER(a->owner, b->owner) : MT_ORDER(a->event, b->event);
}

static mt_status function_counters(mt_sheet *sheet, const mt_job *job)
{
    mt_job_shares shares = {0};
    mt_status status = MT_OK;
    MT_EACH (share, &job->site_counters)
        if (status == MT_OK)
            status = MT_APPEND(&shares, job->sites.rows[share->owner].function, share->event,
                               share->total);
    MT_SORT(&shares, by_owner_and_event);
    MT_EACH (share, &shares) {
        if (share + 1 < shares.rows + shares.count && by_owner_and_event(share, share + 1) == 0) {
            mt_add(&share[1].total, share->total);
        } else {
            mt_cell_text(sheet, job->functions.rows[share->owner].name);
            event_and_total(sheet, job, share);
        }
    }
    free(shares.rows);
    return status;
}

static mt_status region_counters(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (share, &job->region_counters) {
        mt_cell_text(sheet, job->regions.rows[share->owner].name);
        event_and_total(sheet, job, share);
    }
    return MT_OK;
}

const mt_query mt_counter_queries[] = {
    {"counters", "events by thread",
     "rank,thread,event,total,in_mpi,in_compute,estimated,multiplexed,dropped,unit", counters},
    {"network", "interconnect events by node",
     "node,event,total,unit,class,saturated,reset,dropped", network},
    {"events", "each event's sum, mean and extremes, or why it is absent",
     "event,scope,counted_by,sum,min,mean,max,min_at,max_at,in_mpi,unit,class,multiplexed,"
     "saturated,reset,dropped,absent",
     events},
    {"nodes", "bytes on the wire beside MPI's bytes, by node",
     "node,ranks,wire_bytes_sent,wire_bytes_received,mpi_bytes_sent,mpi_bytes_received", nodes},
    {"rates", "bytes on the wire over time",
     "node,start_seconds,seconds,bytes_sent,bytes_received,sent_per_second,received_per_second",
     rates},
    {"function_counters", "events by MPI function (record --interval 0)",
     "function,event,total,unit", function_counters},
    {"site_counters", "events by call site (record --interval 0)",
     "function,caller,file,line,event,total,unit", site_counters},
    {"region_counters", "events by region", "region,event,total,unit", region_counters},
    {0},
};
