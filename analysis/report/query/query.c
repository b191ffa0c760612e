#include "report/query/query.h"

#include "base/text.h"

const mt_query_group mt_query_groups[MT_QUERY_GROUPS] = {
    {mt_time_queries, false},
    {mt_counter_queries, false},
    {mt_timeline_queries, true},
};

mt_status mt_query_find(const char *name, const mt_query **query, const mt_query_group **group)
{
    size_t least = SIZE_MAX;
    for (const mt_query_group *in = mt_query_groups; in < mt_query_groups + MT_QUERY_GROUPS; in++)
        for (const mt_query *each = in->queries; each->name; each++) {
            size_t distance = mt_text_distance(name, each->name);
            if (distance < least) {
                least = distance;
                *query = each;
                *group = in;
            }
        }
    if (least == 0)
        return MT_OK;
    if (least <= 3)
        return mt_fail(MT_ERR_NOT_FOUND, "there is no table '%s'; did you mean '%s'?", name,
                       (*query)->name);
    return mt_fail(MT_ERR_NOT_FOUND, "there is no table '%s'; 'mpitally query --help' lists them",
                   name);
}

mt_status mt_query_print(const mt_query *query, const mt_job *job, mt_sheet_format format,
                         FILE *stream)
{
    mt_sheet sheet = mt_sheet_begin(stream, format, query->columns);
    MT_TRY(query->print(&sheet, job));
    return mt_sheet_end(&sheet);
}

void mt_cells_site(mt_sheet *sheet, const mt_job *job, int32_t site)
{
    const mt_job_site *row = site >= 0 ? &job->sites.rows[site] : NULL;
    mt_cell_text(sheet, row ? job->functions.rows[row->function].name : "");
    mt_cell_text(sheet, row ? row->place.caller : "");
    mt_cell_text(sheet, row ? row->place.file : "");
    mt_cell_count(sheet, row && row->place.line > 0 ? row->place.line : MT_ABSENT);
}
