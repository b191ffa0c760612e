/* The queries of times, calls and messages that are exact in every mode. */
#include "model/load.h"
#include "model/store.h"
#include "report/findings.h"
#include "report/query/query.h"
#include "report/ranking.h"

/* A row of `summary`. */
#define KEY(name, kind, value) (mt_cell_text(sheet, name), mt_cell_##kind(sheet, value))

static void summarise_timeline(mt_sheet *sheet, const mt_job *job)
{
    const mt_timeline_totals *totals = &job->timeline.totals;
    bool traced = totals->traced_ranks > 0;
    KEY("matched_messages", count, traced ? totals->matched : MT_ABSENT);
    KEY("ambiguous_messages", count, traced ? totals->ambiguous : MT_ABSENT);
    KEY("unseen_sends", count, traced ? totals->unseen_sends : MT_ABSENT);
    KEY("unseen_receives", count, traced ? totals->unseen_receives : MT_ABSENT);
    KEY("wait_seconds", seconds, traced ? totals->wait_ns : MT_ABSENT);
    KEY("ideal_seconds", seconds, traced ? totals->ideal_ns : MT_ABSENT);
    KEY("clock_uncertainty_seconds", seconds, traced ? totals->clock_uncertainty_ns : MT_ABSENT);
}

static mt_status summary(mt_sheet *sheet, const mt_job *job)
{
    const mt_job_info *info = &job->info;
    const mt_timeline_totals *totals = &job->timeline.totals;
    mt_loads loads;
    MT_TRY(mt_loads_make(job, &loads));
    int64_t calls = 0;
    MT_EACH (rank, &job->ranks)
        mt_add(&calls, rank->calls);
    KEY("ranks", count, info->ranks);
    KEY("nodes", count, (int64_t)job->nodes.count);
    KEY("complete", flag, info->complete);
    KEY("wall_seconds", seconds, info->wall_ns);
    KEY("messages", count, info->messages);
    KEY("unmatched_sends", count, totals->traced_ranks ? totals->unmatched_sends : MT_ABSENT);
    KEY("unmatched_receives", count, totals->traced_ranks ? totals->unmatched_receives : MT_ABSENT);
    KEY("load_balance", real, info->load_balance);
    KEY("communication_efficiency", real, info->communication_efficiency);
    KEY("parallel_efficiency", real, info->parallel_efficiency);
    KEY("serialisation_efficiency", real, info->serialisation_efficiency);
    KEY("transfer_efficiency", real, info->transfer_efficiency);
    KEY("instructions_per_cycle", real, mt_loads_instructions_per_cycle(loads.rows, loads.count));
    KEY("ranks_read", count, (int64_t)job->ranks.count);
    KEY("running", flag, info->running);
    KEY("calls", count, calls);
    KEY("message_bytes", count, info->message_bytes);
    summarise_timeline(sheet, job);
    KEY("overhead_seconds", seconds, info->overhead_ns);
    KEY("command", text, info->command);
    KEY("mpi_library", text, info->mpi_library);
    KEY("job_id", text, info->job_id);
    KEY("launch_epoch_seconds", seconds, info->launch_epoch_ns);
    free(loads.rows);
    return MT_OK;
}

static mt_status ranks(mt_sheet *sheet, const mt_job *job)
{
    mt_loads loads;
    MT_TRY(mt_loads_make(job, &loads));
    MT_EACH (load, &loads) {
        const mt_job_rank *rank = load->rank;
        mt_cell_count(sheet, rank->rank);
        mt_cell_text(sheet, job->nodes.rows[rank->node].name);
        mt_cell_seconds(sheet, rank->wall_ns);
        mt_cell_seconds(sheet, rank->mpi_ns);
        mt_cell_seconds(sheet, rank->compute_ns);
        mt_cell_seconds(sheet, rank->tool_ns);
        mt_cell_text(sheet, mt_ending_names[rank->ending]);
        mt_cell_seconds(sheet, rank->paused_ns);
        mt_cell_seconds(sheet, load->wait_ns);
        mt_cell_seconds(sheet, load->caused_ns);
        mt_cell_seconds(sheet, rank->timeline_ns);
        mt_cell_count(sheet, rank->calls);
        mt_cell_real(sheet, mt_loads_instructions_per_cycle(load, 1));
        mt_cell_count(sheet, rank->pid);
        mt_cell_text(sheet, rank->cpus);
        mt_cell_count(sheet, rank->preemptions);
    }
    free(loads.rows);
    return MT_OK;
}

static mt_status calls(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (call, &job->calls) {
        mt_cell_count(sheet, call->rank);
        mt_cell_text(sheet, job->functions.rows[call->function].name);
        mt_cell_count(sheet, call->calls);
        mt_cell_seconds(sheet, call->duration_ns);
        mt_cell_count(sheet, call->bytes_sent);
        mt_cell_count(sheet, call->bytes_received);
    }
    return MT_OK;
}

static mt_status functions(mt_sheet *sheet, const mt_job *job)
{
    mt_ranking order;
    MT_TRY(MT_RANK_BY(&job->functions, duration_ns, &order));
    MT_EACH (next, &order) {
        const mt_job_function *function = &job->functions.rows[next->row];
        if (function->calls == 0)
            continue;
        mt_cell_text(sheet, function->name);
        mt_cell_count(sheet, function->calls);
        mt_cell_seconds(sheet, function->duration_ns);
        mt_cell_count(sheet, function->bytes_sent);
        mt_cell_count(sheet, function->bytes_received);
    }
    free(order.rows);
    return MT_OK;
}

static mt_status sites(mt_sheet *sheet, const mt_job *job)
{
    mt_ranking order;
    MT_TRY(MT_RANK_BY(&job->sites, duration_ns, &order));
    MT_EACH (next, &order) {
        const mt_job_site *site = &job->sites.rows[next->row];
        if (site->calls == 0)
            continue;
        mt_cells_site(sheet, job, (int32_t)next->row);
        mt_cell_count(sheet, site->calls);
        mt_cell_seconds(sheet, site->duration_ns);
        mt_cell_count(sheet, site->bytes_sent);
        mt_cell_count(sheet, site->bytes_received);
        mt_cell_count(sheet, site->polls);
        mt_cell_count(sheet, site->ranks);
        mt_cell_count(sheet, site->max_rank);
        mt_cell_seconds(sheet, site->max_ns);
        mt_cell_count(sheet, site->place.offset ? (int64_t)site->place.offset : MT_ABSENT);
    }
    free(order.rows);
    return MT_OK;
}

static mt_status matrix(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (pair, &job->matrix) {
        mt_cell_count(sheet, pair->sender);
        mt_cell_count(sheet, pair->receiver);
        mt_cell_count(sheet, pair->messages);
        mt_cell_count(sheet, pair->bytes);
    }
    return MT_OK;
}

static mt_status sizes(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (size, &job->sizes) {
        mt_cell_count(sheet, size->min_bytes);
        mt_cell_count(sheet,
                      size->min_bytes > 0 ? mt_plus(size->min_bytes, size->min_bytes - 1) : 0);
        mt_cell_count(sheet, size->messages);
        mt_cell_count(sheet, size->bytes);
    }
    return MT_OK;
}

static mt_status regions(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (region, &job->rank_regions) {
        mt_cell_count(sheet, region->rank);
        mt_cell_text(sheet, job->regions.rows[region->region].name);
        mt_cell_count(sheet, region->calls);
        mt_cell_seconds(sheet, region->duration_ns);
        mt_cell_seconds(sheet, region->mpi_ns);
    }
    return MT_OK;
}

static mt_status threads(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (thread, &job->threads) {
        mt_cell_count(sheet, thread->rank);
        mt_cell_count(sheet, thread->thread);
        mt_cell_count(sheet, thread->os_id);
        mt_cell_text(sheet, mt_thread_role_names[thread->role]);
        mt_cell_text(sheet, thread->name);
    }
    return MT_OK;
}

static mt_status communicators(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (comm, &job->comms) {
        mt_cell_count(sheet, comm - job->comms.rows);
        mt_cell_text(sheet, comm->name);
        mt_cell_count(sheet, comm->size);
        mt_cell_count(sheet, comm->remote_size);
        mt_cell_text(sheet, comm->members);
    }
    return MT_OK;
}

static void peer_or_tag(mt_sheet *sheet, int32_t value)
{
    if (value == MT_PEER_ANY || value == MT_PEER_FOREIGN)
        mt_cell_text(sheet, value == MT_PEER_ANY ? "any" : "foreign");
    else
        mt_cell_count(sheet, value);
}

static mt_status pending(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (call, &job->pending) {
        const mt_job_site *site = &job->sites.rows[call->site];
        mt_cell_count(sheet, call->rank);
        mt_cell_count(sheet, call->thread);
        mt_cell_text(sheet, job->functions.rows[site->function].name);
        peer_or_tag(sheet, call->peer);
        peer_or_tag(sheet, call->tag);
        mt_cell_seconds(sheet, call->duration_ns);
        mt_cell_text(sheet, call->kind == MT_OP_NONE ? "" : mt_op_kind_names[call->kind]);
        mt_cell_count(sheet, call->polls);
        mt_cell_text(sheet, site->place.caller);
        mt_cell_text(sheet, site->place.file);
        mt_cell_count(sheet, site->place.line > 0 ? site->place.line : MT_ABSENT);
    }
    return MT_OK;
}

static mt_status findings(mt_sheet *sheet, const mt_job *job)
{
    mt_findings found;
    MT_TRY(mt_findings_make(job, &found));
    for (const mt_finding *finding = found.rows; finding < found.rows + found.count; finding++) {
        mt_cell_text(sheet, finding->kind);
        mt_cell_count(sheet, finding->rank);
        mt_cell_seconds(sheet, finding->gain_ns);
        mt_cell_text(sheet, finding->headline);
        mt_cell_text(sheet, finding->evidence);
        mt_cell_text(sheet, finding->place);
        mt_cell_text(sheet, finding->advice);
    }
    mt_findings_free(&found);
    return MT_OK;
}

static mt_status notes(mt_sheet *sheet, const mt_job *job)
{
    MT_EACH (note, &job->notes) {
        mt_cell_text(sheet, mt_note_kind_names[note->kind]);
        mt_cell_text(sheet, note->text);
    }
    return MT_OK;
}

const mt_query mt_time_queries[] = {
    {"summary", "the job's totals and efficiencies", "key,value", summary},
    {"findings", "what the report opens with",
     "kind,rank,gain_seconds,headline,evidence,place,advice", findings},
    {"notes", "what is missing or went wrong", "kind,text", notes},
    {"ranks", "each rank's times and ending",
     "rank,node,wall_seconds,mpi_seconds,compute_seconds,tool_seconds,ending,paused_seconds,"
     "wait_seconds,caused_wait_seconds,timeline_seconds,calls,instructions_per_cycle,pid,cpus,"
     "preemptions",
     ranks},
    {"calls", "calls by rank and function", "rank,function,calls,seconds,bytes_sent,bytes_received",
     calls},
    {"functions", "calls by function", "function,calls,seconds,bytes_sent,bytes_received",
     functions},
    {"sites", "calls by function and call site",
     "function,caller,file,line,calls,seconds,bytes_sent,bytes_received,fruitless_polls,ranks,"
     "max_rank,max_seconds,caller_offset",
     sites},
    {"matrix", "point-to-point traffic by pair of ranks", "sender,receiver,messages,bytes", matrix},
    {"sizes", "messages by size", "min_bytes,max_bytes,messages,bytes", sizes},
    {"regions", "the program's regions, by rank", "rank,region,calls,seconds,mpi_seconds", regions},
    {"threads", "each rank's threads", "rank,thread,os_id,role,name", threads},
    {"communicators", "each communicator and its members",
     "communicator,name,size,remote_size,members", communicators},
    {"pending", "calls that had not returned",
     "rank,thread,function,peer,tag,seconds,operation,polls,caller,file,line", pending},
    {0},
};
