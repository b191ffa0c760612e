#include "render/html/summary.h"

#include "model/frames.h"
#include "views/figures.h"
#include "views/headlines.h"
#include "views/places.h"

enum { MAX_NOTES = 100 };

static json_t *make_target(const mt_job *job, const mt_finding *finding)
{
    const mt_job_routine *routine = mt_frame_routine(job, finding->frame);
    bool has_span = finding->to_ns > finding->from_ns && finding->from_ns != MT_ABSENT;
    return json_pack("{si sb sb so so so so so}", "rank", finding->rank, //
                     "isAtFault",
                     job->info.ranks > 1 && finding->precedence != MT_FINDING_OF_SURROUNDINGS, //
                     "isLast", finding->precedence == MT_FINDING_OF_ENDING,                    //
                     "routine", mt_json_text(routine ? routine->name : ""),                    //
                     "function", mt_json_text(mt_cell_function_at(job, finding->site).text),   //
                     "place", mt_json_text(mt_words_place(job, finding->site).text),           //
                     "from", has_span ? json_integer(finding->from_ns) : json_null(),          //
                     "to", has_span ? json_integer(finding->to_ns) : json_null());
}

static json_t *list_findings(const mt_report *report)
{
    const mt_findings *findings = &report->findings;
    json_t *list = json_array();
    for (const mt_finding *at = findings->rows; at < findings->rows + findings->count; at++)
        mt_json_push(&list, json_pack("{so so so so so so}", "headline", mt_json_text(at->headline),
                                      "evidence", mt_json_text(at->evidence), "place",
                                      mt_json_text(at->place), "advice", mt_json_text(at->advice),
                                      "gain", mt_json_text(mt_headline_gain(report, at).text),
                                      "target", make_target(report->job, at)));
    return list;
}

static json_t *list_losses(const mt_findings *findings)
{
    json_t *list = json_array();
    MT_EACH (loss, &findings->losses)
        mt_json_push(&list,
                     json_pack("[oI]", mt_json_text(loss->words), (json_int_t)loss->lost_ns));
    return json_pack("{sI sI so}", "core", (json_int_t)findings->core_ns, "lost",
                     (json_int_t)findings->lost_ns, "causes", list);
}

static json_t *list_notes(const mt_report *report)
{
    json_t *list = json_array();
    for (size_t i = 0; i < report->notes.count && i < MAX_NOTES; i++)
        mt_json_push(&list, json_pack("{so sb}", "text", mt_json_text(report->notes.rows[i].text),
                                      "gap", report->notes.rows[i].kind != MT_NOTE_REMARK));
    if (report->notes.count > MAX_NOTES)
        mt_json_push(&list, json_pack("{so sb}", "text",
                                      json_sprintf("%zu more notes are left out",
                                                   report->notes.count - MAX_NOTES),
                                      "gap", true));
    return list;
}

static json_t *list_figures(const mt_figures *figures)
{
    json_t *list = json_array();
    for (const mt_figure *at = figures->rows; at->key; at++)
        mt_json_push(&list, json_pack("[so]", at->key, mt_json_cell(&at->value)));
    return list;
}

static json_t *make_gauge(const mt_figure *figure, const char *label, int depth)
{
    return json_pack("{ss ss si so sb sb}", "label", label, "meaning", figure->meaning, "depth",
                     depth, "value", mt_json_cell(&figure->value), "estimate",
                     figure->value.is_estimate, "poor", figure->is_poor);
}

static json_t *list_gauges(const mt_figures *figures)
{
    json_t *list = json_array();
    for (const mt_figure *at = figures->rows; at->key; at++)
        if (at->label)
            mt_json_push(&list, make_gauge(at, at->label, at->depth));
    return list;
}

/* What POP's hybrid model has beside MPI's efficiencies: their product, and its other factor. */
static json_t *list_thread_gauges(const mt_report *report, const mt_figures *figures)
{
    static const struct {
        const char *key, *label;
        int depth;
    } gauges[] = {{"hybrid_parallel_efficiency", "MPI and threads", 0},
                  {"openmp_parallel_efficiency", "Threads", 1},
                  {"openmp_load_balance", "Load balance", 2},
                  {"openmp_communication_efficiency", "Synchronisation", 2}};
    json_t *list = json_array();
    for (size_t i = 0; report->threads.most_threads > 1 && i < MT_COUNT(gauges); i++)
        for (const mt_figure *at = figures->rows; at->key; at++)
            if (strcmp(at->key, gauges[i].key) == 0)
                mt_json_push(&list, make_gauge(at, gauges[i].label, gauges[i].depth));
    return list;
}

json_t *mt_html_summary(const mt_report *report)
{
    const mt_figures figures = mt_figures_of(report);
    return json_pack(
        "{so so so so so so so so sb so so}",                                               //
        "figures", list_figures(&figures),                                                  //
        "gauges", list_gauges(&figures),                                                    //
        "threadGauges", list_thread_gauges(report, &figures),                               //
        "headlines", mt_json_lines(report, mt_headlines),                                   //
        "findings", list_findings(report),                                                  //
        "losses", list_losses(&report->findings),                                           //
        "outline", mt_json_text(report->findings.outline ? report->findings.outline : ""),  //
        "window", mt_json_text(report->job->window.is_set ? report->job->window.text : ""), //
        "opensWithEnding", report->findings.of_ending > 0,                                  //
        "noFindings", mt_json_text(mt_headline_no_findings(report)),                        //
        "notes", list_notes(report));
}
