/* The top of the page: the job, its findings, its efficiencies and what is missing. */
#include "report/html/data.h"

enum { MAX_NOTES = 100 };

static json_t *list_findings(const mt_findings *findings)
{
    json_t *list = json_array();
    for (const mt_finding *at = findings->rows; at < findings->rows + findings->count; at++)
        mt_json_push(&list,
                     json_pack("{so so so so so so}", "headline", mt_json_text(at->headline),
                               "evidence", mt_json_text(at->evidence), "place",
                               mt_json_text(at->place), "advice", mt_json_text(at->advice), "gain",
                               mt_json_count(at->gain_ns), "rank", mt_json_count(at->rank)));
    return list;
}

static json_t *list_notes(const mt_job *job)
{
    json_t *list = json_array();
    for (size_t i = 0; i < job->notes.count && i < MAX_NOTES; i++)
        mt_json_push(&list, json_pack("{so sb}", "text", mt_json_text(job->notes.rows[i].text),
                                      "gap", job->notes.rows[i].kind != MT_NOTE_REMARK));
    if (job->notes.count > MAX_NOTES)
        mt_json_push(&list, json_pack("{so sb}", "text",
                                      json_sprintf("%zu more notes are left out",
                                                   job->notes.count - MAX_NOTES),
                                      "gap", true));
    return list;
}

static json_t *efficiencies(const mt_job *job)
{
    const mt_job_info *info = &job->info;
    return json_pack("{so so so so so sb}", "parallel", mt_json_real(info->parallel_efficiency),
                     "balance", mt_json_real(info->load_balance), "communication",
                     mt_json_real(info->communication_efficiency), "serialisation",
                     mt_json_real(info->serialisation_efficiency), "transfer",
                     mt_json_real(info->transfer_efficiency), "estimated",
                     job->timeline.totals.ideal_estimated);
}

json_t *mt_html_summary(const mt_job *job, const mt_findings *findings)
{
    const mt_job_info *info = &job->info;
    return json_pack("{so so so si si sb sb so so so so so so so so}",     //
                     "command", mt_json_text(info->command),               //
                     "library", mt_json_text(info->mpi_library),           //
                     "version", mt_json_text(info->tool_version),          //
                     "ranks", info->ranks, "nodes", (int)job->nodes.count, //
                     "complete", info->complete, "running", info->running, //
                     "launched", mt_json_count(info->launch_epoch_ns),     //
                     "wall", mt_json_count(info->wall_ns),                 //
                     "overhead", mt_json_count(info->overhead_ns),         //
                     "messages", mt_json_count(info->messages),            //
                     "bytes", mt_json_count(info->message_bytes),          //
                     "efficiency", efficiencies(job),                      //
                     "findings", list_findings(findings), "notes", list_notes(job));
}
