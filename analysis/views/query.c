#include "views/query.h"

#include "base/text.h"
#include "views/figures.h"

mt_status mt_query_find(const char *name, const mt_view **table)
{
    size_t least = SIZE_MAX;
    for (const mt_view *const *each = mt_views; *each; each++) {
        size_t distance = (*each)->name ? mt_text_distance(name, (*each)->name) : SIZE_MAX;
        if (distance < least) {
            least = distance;
            *table = *each;
        }
    }
    if (least == 0)
        return MT_OK;
    if (least <= 3)
        return mt_fail(MT_ERR_NOT_FOUND, "there is no table '%s'; did you mean '%s'?", name,
                       (*table)->name);
    return mt_fail(MT_ERR_NOT_FOUND, "there is no table '%s'; 'mpitally query --help' lists them",
                   name);
}

const mt_view_column mt_description_columns[] = {
    MT_VIEW_COLUMN("table", CODE, "the table's name"),
    MT_VIEW_COLUMN("column", CODE, "the column's name"),
    MT_VIEW_COLUMN("key", CODE, "of the summary: the key whose value this row describes"),
    MT_VIEW_COLUMN("unit", TEXT, "what its values are"),
    MT_VIEW_COLUMN("meaning", TEXT, "what they say"),
    {0},
};

static mt_status describe(const mt_view *table, const char *column, const char *key, mt_unit unit,
                          const char *meaning, mt_rows *rows)
{
    return MT_ROW(rows, mt_cell_text(table->name), mt_cell_text(column), mt_cell_text(key),
                  mt_cell_text(mt_unit_names[unit]), mt_cell_text(meaning));
}

static mt_status describe_table(const mt_view *table, mt_rows *rows)
{
    for (const mt_view_column *column = table->columns; column->name; column++)
        if (!column->is_for_readers)
            MT_TRY(describe(table, column->name, "", column->unit, column->meaning, rows));
    if (strcmp(table->name, "summary") != 0)
        return MT_OK;
    static const mt_job no_job;
    const mt_figures figures = mt_figures_of(&(mt_report){.job = &no_job});
    for (const mt_figure *figure = figures.rows; figure->key; figure++)
        if (!figure->is_for_readers)
            MT_TRY(
                describe(table, "value", figure->key, figure->value.unit, figure->meaning, rows));
    return MT_OK;
}

mt_status mt_query_describe(const mt_view *table, mt_rows *rows)
{
    for (const mt_view *const *each = mt_views; *each; each++)
        if ((*each)->name && (!table || table == *each))
            MT_TRY(describe_table(*each, rows));
    return MT_OK;
}

mt_status mt_query_columns(const mt_report *report, const mt_view *table, mt_view_columns *columns)
{
    for (const mt_view_column *column = table->columns; column->name; column++)
        MT_TRY(MT_APPEND(columns, column->name, column->unit, column->meaning,
                         column->is_for_readers));
    if (table->add_columns)
        MT_TRY(table->add_columns(report, columns));
    return MT_APPEND(columns, 0);
}

static bool has_samples(const mt_job *job)
{
    MT_EACH (rank, &job->ranks)
        if (rank->sample_period_ns > 0)
            return true;
    return job->stacks.count > 0 && job->times.count == 0;
}

static bool knows_startup(const mt_job *job)
{
    MT_EACH (rank, &job->ranks)
        if (rank->startup_ns > 0)
            return true;
    return false;
}

static const char *absence_from_window(const mt_job *job, const mt_view *table)
{
    const mt_job_window *window = &job->window;
    if (window->lacks_files && table->needs == MT_NEEDS_FILES)
        return "files can be cut only by --from and --to, in a whole timeline with stacks; the "
               "table 'time' has this window's I/O";
    if (window->is_cut && table->needs == MT_NEEDS_WHOLE_RUN)
        return "events are split by call and region for the whole run only; the tables 'counters' "
               "and 'hotspots' have a window's";
    if (window->region &&
        (table->needs == MT_NEEDS_SHARED_TIME || table->needs == MT_NEEDS_ALL_RANKS))
        return "ranks are in a region at different times, so it has none of this; use --from and "
               "--to";
    if (window->has_some_ranks && table->needs == MT_NEEDS_ALL_RANKS)
        return "the critical path is of all ranks together, so it is absent with --ranks";
    return NULL;
}

const char *mt_query_absence(const mt_job *job, const mt_view *table)
{
    bool is_sampled = table->needs == MT_NEEDS_STACKS || table->needs == MT_NEEDS_STATES ||
                      (table->needs == MT_NEEDS_PATHS && job->paths.count == 0);
    if (is_sampled && job->times.count == 0 && job->stacks.count == 0)
        return MT_NO_STACKS;
    if (table->needs == MT_NEEDS_STACKS && !has_samples(job))
        return "no stacks were recorded: the table 'notes' says why, and how to get them";
    if ((table->needs == MT_NEEDS_FILES || table->needs == MT_NEEDS_MEMORY) &&
        !job->window.is_cut && job->files.count + job->memory.count == 0 && !knows_startup(job))
        return "files and memory were not recorded, as by an earlier release";
    return table->needs == MT_NEEDS_LOOP ? mt_loop_absence(job) : absence_from_window(job, table);
}
