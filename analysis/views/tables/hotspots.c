#include "model/hotspots.h"

#include "base/bisect.h"
#include "views/code_cells.h"
#include "views/view.h"

static const mt_view_column columns[] = {
    MT_VIEW_COLUMN("rank", RANK, "in MPI_COMM_WORLD"),
    MT_CODE_COLUMNS("the line with the most self time; without any, its first"),
    MT_VIEW_COLUMN("self_seconds", SECONDS, "in the function itself, summed over threads"),
    MT_VIEW_COLUMN("total_seconds", SECONDS, "with what it called, but not MPI"),
    MT_VIEW_COLUMN("module", CODE, "the program, library or script that holds it"),
    MT_CODE_RATE_COLUMNS,
    {0},
};

enum { FIXED_COLUMNS = MT_COUNT(columns) - 1 };

typedef struct {
    const mt_job *job;
    mt_rows *rows;
    MT_ARRAY(int32_t) events; /* those with a column */
    int64_t *counts;          /* for each of the job's events */
    int64_t *blanks;          /* likewise: what a function of this rank has without a row */
    mt_cell *cells;
} filling;

static mt_status list_events(filling *self)
{
    const mt_job *job = self->job;
    self->counts = calloc(job->events.count + 1, sizeof *self->counts);
    self->blanks = calloc(job->events.count + 1, sizeof *self->blanks);
    if (!self->counts || !self->blanks)
        return mt_fail_memory();
    MT_EACH (count, &job->routine_counters)
        self->counts[count->event] = 1;
    for (size_t event = 0; event < job->events.count; event++)
        if (self->counts[event])
            MT_TRY(MT_APPEND(&self->events, (int32_t)event));
    self->cells = calloc(FIXED_COLUMNS + self->events.count, sizeof *self->cells);
    return self->cells ? MT_OK : mt_fail_memory();
}

static void end(filling *self)
{
    free(self->events.rows);
    free(self->counts);
    free(self->blanks);
    free(self->cells);
}

static mt_status add_event_columns(const mt_report *report, mt_view_columns *all)
{
    filling self = {.job = report->job};
    mt_status status = list_events(&self);
    for (size_t i = 0; i < self.events.count && status == MT_OK; i++)
        status = MT_APPEND(all, .name = self.job->events.rows[self.events.rows[i]].name,
                           .unit = MT_UNIT_COUNT, .meaning = "counted in the function itself");
    end(&self);
    return status;
}

static size_t counts_before(const mt_job *job, int32_t rank, int32_t routine)
{
    const mt_job_routine_count *rows = job->routine_counters.rows;
    return MT_BISECT(i, 0, job->routine_counters.count,
                     rows[i].rank < rank || (rows[i].rank == rank && rows[i].routine < routine));
}

/* No row means 0, if the rank's samples carry the event and none of its rows can have been lost. */
static void find_blanks(filling *self, int32_t rank, size_t routines)
{
    const mt_job *job = self->job;
    for (size_t event = 0; event < job->events.count; event++)
        self->blanks[event] = MT_ABSENT;
    if (routines * self->events.count > (size_t)(MT_JOB_ROUTINE_COUNTS / job->info.ranks))
        return;
    for (size_t i = counts_before(job, rank, 0), end = counts_before(job, rank + 1, 0); i < end;
         i++)
        self->blanks[job->routine_counters.rows[i].event] = 0;
}

static void find_counts(filling *self, int32_t rank, int32_t routine)
{
    const mt_job *job = self->job;
    memcpy(self->counts, self->blanks, job->events.count * sizeof *self->counts);
    for (size_t i = counts_before(job, rank, routine), end = counts_before(job, rank, routine + 1);
         i < end; i++)
        self->counts[job->routine_counters.rows[i].event] = job->routine_counters.rows[i].total;
}

static mt_status add(filling *self, int32_t rank, const mt_hotspot *hotspot)
{
    const mt_job *job = self->job;
    find_counts(self, rank, hotspot->routine);
    mt_code_line code = mt_code_line_of(job, hotspot->routine, hotspot->frame);
    mt_code_rates rates = mt_code_rates_of(job, self->counts, hotspot->self_ns);
    const mt_cell fixed[FIXED_COLUMNS] = {mt_cell_count(rank),
                                          MT_CODE_CELLS(code),
                                          mt_cell_ns(hotspot->self_ns),
                                          mt_cell_ns(hotspot->total_ns),
                                          mt_cell_text(job->routines.rows[hotspot->routine].module),
                                          MT_CODE_RATE_CELLS(rates)};
    memcpy(self->cells, fixed, sizeof fixed);
    size_t count = FIXED_COLUMNS;
    for (; self->rows->columns[count].name; count++)
        self->cells[count] = mt_cell_count(self->counts[self->events.rows[count - FIXED_COLUMNS]]);
    return mt_rows_add(self->rows, self->cells, count);
}

static mt_status add_rank(void *context, int32_t rank, const mt_hotspots *hotspots)
{
    find_blanks(context, rank, hotspots->count);
    MT_EACH (hotspot, hotspots)
        MT_TRY(add(context, rank, hotspot));
    return MT_OK;
}

static mt_status fill(const mt_report *report, mt_rows *rows)
{
    filling self = {.job = report->job, .rows = rows};
    mt_status status = list_events(&self);
    if (status == MT_OK)
        status = mt_hotspots_by_rank(report->job, MT_ALL_HOTSPOTS, add_rank, &self);
    end(&self);
    return status;
}

const mt_view mt_hotspots_view = {
    .name = "hotspots",
    .description = "each rank's time and events outside MPI, by function",
    .columns = columns,
    .add_columns = add_event_columns,
    .fill = fill,
    .needs = MT_NEEDS_STACKS,
    .html = {.title = "Code by rank", .order = "self_seconds"},
};
