#include "render/html/summary.h"

#include "views/figures.h"
#include "views/headlines.h"

enum { MAX_NOTES = 100 };

static json_t *list_findings(const mt_report *report)
{
    const mt_findings *findings = &report->findings;
    json_t *list = json_array();
    for (const mt_finding *at = findings->rows; at < findings->rows + findings->count; at++)
        mt_json_push(&list,
                     json_pack("{so so so so so si}", "headline", mt_json_text(at->headline),
                               "evidence", mt_json_text(at->evidence), "place",
                               mt_json_text(at->place), "advice", mt_json_text(at->advice), "gain",
                               mt_json_text(mt_headline_gain(report, at).text), "rank", at->rank));
    return list;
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

static json_t *list_gauges(const mt_figures *figures)
{
    json_t *list = json_array();
    for (const mt_figure *at = figures->rows; at->key; at++)
        if (at->label)
            mt_json_push(&list, json_pack("{ss ss si so sb sb}", "label", at->label, "meaning",
                                          at->meaning, "depth", at->depth, "value",
                                          mt_json_cell(&at->value), "estimate",
                                          at->value.is_estimate, "poor", at->is_poor));
    return list;
}

json_t *mt_html_summary(const mt_report *report)
{
    const mt_figures figures = mt_figures_of(report);
    return json_pack("{so so so so sb ss so}",                          //
                     "figures", list_figures(&figures),                 //
                     "gauges", list_gauges(&figures),                   //
                     "headlines", mt_json_lines(report, mt_headlines),  //
                     "findings", list_findings(report),                 //
                     "opensWithEnding", report->findings.of_ending > 0, //
                     "noFindings", mt_headline_no_findings(report),     //
                     "notes", list_notes(report));
}
